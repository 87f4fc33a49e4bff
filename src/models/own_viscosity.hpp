// A molecular viscosity that a case's formula or a program gives as a function of the flow. The
// field holds its excess over the case's viscosity, which the momentum kernel still applies.
#pragma once

#include "models/added_viscosity.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/stencil/gradients.hpp"

namespace nuphar::detail {

/// Extends the viscosity `uniform` + nu to cell I from the neighbours that are more open than it
/// is, weighted by how much more. Each goes on by the ratio that it has to the cell beyond it,
/// within bounds. A cell that has no such neighbour keeps its value.
template <class T, int D>
NUPHAR_INLINE T from_more_open(Field<T, D> const& open, Field<T, D> const& nu, T uniform,
                               Index<D> const& I) {
  auto const total = sum<2 * D>([&](auto n) {
    Delta const out = (2 * (n % 2) - 1) * delta(n / 2);
    Index<D> const J = I + out;
    T const near = uniform + nu(J);
    T const far = uniform + nu(J + out);
    T const ratio = open(J + out) >= open(J) && far > 0 ? clamp(near / far, T(0.8), T(1.25)) : 1;
    return max(open(J) - open(I), T(0)) * Vec<T, 2>{nu(J) + (ratio - 1) * near, 1};
  });
  return total[1] > 0 ? total[0] / total[1] : nu(I);
}

/// Evaluates a case's law of the viscosity, which must be positive.
struct ViscosityFormula {
  Program law;
  int scalars;  ///< How many of the scalars it may read.

  template <class T, int D>
  NUPHAR_INLINE T operator()(FlowView<T, D> const& flow, Index<D> const& I) const {
    auto const u = [&](Index<D> const& J, int j) { return double{flow.u(J, j)}; };
    FluidState state;
    state[0] = sqrt(2 * contracted(symmetric_part(velocity_gradient(u, I)))) / flow.grid.spacing;
    for (int n = 0; n < scalars; ++n) state[n + 1] = flow.scalar(n, I);
    double const viscosity = law(resized<3>(flow.grid.centre(I)), flow.time, &state);
    return viscosity > 0 ? T(viscosity) : T(NAN);
  }
};

template <class T, int D>
class OwnViscosity final : public AddedViscosity<T, D> {
 public:
  explicit OwnViscosity(ModelInputs<T, D> const& inputs)
      : AddedViscosity<T, D>(inputs, Quantity::own_viscosity),
        open_("openness", inputs.grid),
        law_(inputs.closures.viscosity) {
    if (law_) return;
    auto const scalars = min(inputs.setup.scalars.size(), std::size(FluidState{}.values) - 1);
    law_ = LawOf<T, D, ViscosityFormula>{
        "own viscosity",
        {store_.add(inputs.setup.viscosity_law.value()), static_cast<int>(scalars)}};
  }

  std::optional<Field<T, D>> viscosity_at_walls() const override { return this->nu_; }

  void update(FlowView<T, D> const& flow, Band<T, D> const& band) override {
    Grid<D> const grid = this->grid_;
    auto const nu = this->nu_;
    T const uniform = T(this->inputs_.setup.viscosity);
    law_(flow, nu).await();
    auto const open = open_;
    assign(
        "openness", grid.cells(), open, KOKKOS_LAMBDA(Index<D> I) { return band.open.of_cell(I); });
    assign(
        "own viscosity", grid.cells(), nu, KOKKOS_LAMBDA(Index<D> I) {
          if (open(I) == 0) return T(0);
          return nu(I) >= 0 ? nu(I) - uniform : T(NAN);
        });
    if (!this->inputs_.setup.bodies.empty()) extend_into_walls(band);
    double const largest = reduce_max("largest viscosity", grid.cells(), nu);
    if (!(largest < infinity) && this->inputs_.closures.viscosity)
      this->refuse_viscosity("with_viscosity");
    if (!(largest < infinity)) {
      throw KeyError(
          "fluid.viscosity",
          near(largest_of(grid, nu).place, D) +
              ", the viscosity is not a positive number. Bound its formula with max or clamp.",
          Error::Kind::diverged);
    }
    this->expect_largest({{max(largest, 0.0)}});
  }

  /// Within a smoothed wall, the stored velocity and its gradient fade to zero, so the closure does
  /// not see the fluid there. Those cells take the viscosity of the fluid next to the wall, which
  /// travels one cell in each pass.
  void extend_into_walls(Band<T, D> const& band) const {
    Grid<D> const grid = this->grid_;
    auto const nu = this->nu_;
    auto const next = this->inputs_.scratch[0];
    Inside<D> const cells{grid.cells(), band.cells.tiles};
    auto const open = open_;
    T const uniform = T(this->inputs_.setup.viscosity);
    exchange(grid, open, {2, 2, false});
    for (int pass = 0; pass < 2 * D + 1; ++pass) {
      exchange(grid, nu, {2, 2, false});
      assign(
          "viscosity at walls", cells, next,
          KOKKOS_LAMBDA(Index<D> I) { return from_more_open(open, nu, uniform, I); });
      assign("viscosity at walls", cells, nu, next);
    }
  }

 private:
  Field<T, D> open_;  ///< The share of fluid in each cell. It stays zero beyond the domain's sides.
  ProgramStore store_;
  CellLaw<T, D> law_;
};

}  // namespace nuphar::detail
