// Solves the problem of diffusion.hpp by conjugate gradients, with a multigrid cycle over all
// blocks as their preconditioner.
#pragma once

#include "internal/diffusion.hpp"
#include "nuphar/poisson/nested.hpp"

namespace nuphar::detail {

template <class T, int D>
struct DiffusionGrid {
  PoissonGrid<T, D, true> poisson;
  DiffusionFields<T, D> fields;

  DiffusionGrid(Grid<D> const& grid, int level)
      : poisson{grid, Multigrid<T, D, true>(grid, {}, level > 0)},
        fields{{"conductance", grid},
               poisson.multigrid.finest().c,
               {"diffusion's source", grid},
               {"diffusion's result", grid},
               T(1 << level)} {}

  Medium<Absorbing<FaceField<T, D>, Field<T, D>>> medium() const { return {{fields.w, fields.c}}; }
};

template <class T, int D>
struct StoredSource {
  Field<T, D> b;
  NUPHAR_INLINE Source<T> operator()(Index<D> const& I) const { return {b(I), {b(I)}}; }
};

template <class T, int D>
auto nested_system(std::vector<typename DiffusionSystem<T, D>::Part> const& parts) {
  using Own = GridSystem<T, D, true, decltype(parts[0].own->medium()), StoredSource<T, D>>;
  NestedSystem<T, D, Own> system;
  for (auto const& [own, patch, coupling] : parts)
    system.parts.push_back(
        {{own->poisson, own->fields.x, own->medium(), {own->fields.b}}, *patch, coupling});
  return system;
}

template <class T, int D>
DiffusionFields<T, D> DiffusionSystem<T, D>::add(Patch const& patch, Coupling<T, D> const* coupling,
                                                 std::shared_ptr<DiffusionGrid<T, D>>& grid) {
  if (!grid)
    grid = std::make_shared<DiffusionGrid<T, D>>(partitioned(resized<D>(patch.grid)), patch.level);
  parts_.push_back({grid.get(), &patch, coupling});
  return grid->fields;
}

template <class T, int D>
void DiffusionSystem<T, D>::take_weights() const {
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    DiffusionGrid<T, D>& own = *part->own;
    if (!part->patch->covered.empty()) exchange(own.poisson.grid, own.fields.w, {0, 1, false});
    own.poisson.set_weights(own.medium());
    if (part->coupling != nullptr)
      part->coupling->restrict_faces(own.fields.w, parts_[part->patch->parent].own->fields.w);
  }
}

template <class T, int D>
void DiffusionSystem<T, D>::add_conduction() const {
  for (Part const& part : parts_) part.own->fields.c.fill(0);
  nested_system<T, D>(parts_).form_residual(1, [] {});
  for (Part const& part : parts_) {
    auto const& poisson = part.own->poisson;
    assign("diffusion's source", poisson.grid.cells(), part.own->fields.b,
           poisson.multigrid.finest().r);
  }
}

template <class T, int D>
void DiffusionSystem<T, D>::solve(Tolerance const& tolerance) const {
  auto const cover = [&](Field<T, D> DiffusionFields<T, D>::*field, double factor) {
    for (std::size_t n = parts_.size() - 1; n > 0; --n) {
      parts_[n].coupling->restrict_cells(
          parts_[n].own->fields.*field, parts_[parts_[n].patch->parent].own->fields.*field, factor);
    }
  };
  cover(&DiffusionFields<T, D>::c, 4);
  parts_[0].own->poisson.multigrid.coarsen_absorption();
  for (Part const& part : parts_) part.own->fields.x.fill(0);
  PoissonIteration<T, D>(true).solve(nested_system<T, D>(parts_), tolerance, false);
  cover(&DiffusionFields<T, D>::x, 0.5);
}

}  // namespace nuphar::detail
