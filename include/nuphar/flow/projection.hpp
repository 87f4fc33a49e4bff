// The projection, which takes the divergence out of a velocity with the gradient of a pressure.
// Pressures are stored over the density and the spacing, so a difference is an acceleration.
#pragma once

#include <optional>

#include "nuphar/immersed/band.hpp"
#include "nuphar/poisson/nested.hpp"
#include "nuphar/stencil/coupling.hpp"

namespace nuphar::detail {

/// The weights of the domain with the bodies in it. Only loops in the band read them from memory.
/// The band holds numbers of type T. With `Slopes` false, the weights are just their values.
template <class T, int D, bool Slopes>
struct FluidMedium {
  template <class Factor>
  using Weights =
      ScaledWeights<Real<T>, D, std::conditional_t<is_dual<T> && !Slopes, Values<Factor>, Factor>>;

  static constexpr bool closes_faces = true;
  static constexpr bool can_pair = chains_pay<D>;

  Weights<Openness<T, D>> weights;
  Region<D> obstacles;  ///< The cells around the band.
  /// If the band fills much of the grid, this points to the stored weights of all faces.
  FaceField<Real<T>, D> const* everywhere = nullptr;
  bool smooths_band = false;
  bool pairs_sweeps = false;
  bool has_open_borders = false;
  /// The band's tiles that have an open face. They are known if sweeps go in pairs or in the band.
  Tiles<D> wetted{};

  BandField<T, D> const& band() const {
    if constexpr (is_dual<T> && !Slopes) {
      return weights.factor.field.band;
    } else {
      return weights.factor.band;
    }
  }

  void each_part(Region<D> const& region, auto const& visit) const {
    if (everywhere != nullptr) return visit(region, *everywhere);
    visit(Outside<D>{region, band().tiles}, weights.box);
    in_tiles(band().tiles, region, visit);
  }

  // The next two serve sweeps, which have nothing to do in solid tiles.
  void around_band(Region<D> const& region, auto const& visit) const {
    visit(Outside<D>{region, band().tiles}, weights.box);
    in_band(region, visit);
  }

  void in_band(Region<D> const& region, auto const& visit) const {
    in_tiles(wetted, region, visit);
  }

  void in_tiles(Tiles<D> const& tiles, Region<D> const& region, auto const& visit) const {
    if (tiles.size == 0) return;
    visit(Inside<D>{region, tiles}, Weights<OpennessAtBand<T, D>>{weights.box, {band()}});
  }
};

template <class T, int D>
void select_wetted(TileSubset<D>& wetted, Region<D> const& cells, Openness<T, D> const& open) {
  wetted.select(
      Inside<D>{cells, open.band.tiles}, KOKKOS_LAMBDA(Index<D> I) { return open.of_cell(I) > 0; });
}

/// Gives the right-hand side -div u / tau. Its scale is the largest speed around the cell.
template <class T, int D>
NUPHAR_INLINE Source<T> divergence_source(auto const& u, Index<D> const& I, T per_tau) {
  auto const speeds = vec<D>([&](auto j) { return max(abs(u(I, j)), abs(u(I + delta(j), j))); });
  return {-divergence(u, I) * per_tau, resized<3>(per_tau * speeds)};
}

template <class T, int D, bool Dilates = true>
struct DivergenceSource {
  FaceField<T, D> u;
  T per_tau;
  Dilatation<T, D> dilatation;

  NUPHAR_INLINE Source<T> operator()(Index<D> const& I) const {
    Source<T> source = divergence_source(u, I, per_tau);
    if constexpr (Dilates) source.value += dilatation(I) * per_tau;
    return source;
  }
};

/// Outside the band there is no dilatation, so a cheaper right-hand side serves there.
template <class T, int D>
DivergenceSource<T, D, false> source_in(Outside<D> const& /*cells*/,
                                        DivergenceSource<T, D> const& b) {
  return {b.u, b.per_tau};
}

template <class T, int D, class Cells, class Weights>
void subtract_gradient(Cells const& cells, Weights const& w, FaceField<T, D> const& u,
                       Field<T, D> const& p, Real<T> tau) {
  assign(
      traffic<T>("project", 2 * D + 1), cells, u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) { return u(I, j) - tau * w(I, j) * gradient(p, I, j); });
      });
}

/// Part 0 of a Dual is its value, and part k is its slope k - 1.
template <class T>
NUPHAR_INLINE Real<T>& part(T& x, int k) {
  return k == 0 ? x.value : x.slope[k - 1];
}

/// Gives part k of the residual of a problem in dual numbers.
template <class T, int D, class Weights>
struct PartSource {
  FaceField<T, D> u;
  Field<T, D> p;
  Weights w;
  Real<T> per_tau;
  Dilatation<T, D> dilatation;
  int k;
  Field<T, D> footprint;  ///< In a box, this holds the parent's p.

  void store_excess(Nest<D> const& nest, Field<Real<T>, D> const& out) const {
    auto const places = nest.coarse_places();
    PartSource const own = *this;
    for_each(
        "border fluxes", places.count(), KOKKOS_LAMBDA(int n) {
          T excess = flux_excess(own.w, own.p, own.footprint, places[n]);
          out(places[n].cell + places[n].out) = part(excess, own.k);
        });
  }

  NUPHAR_INLINE Source<Real<T>> operator()(Index<D> const& I) const {
    auto const own = [&](Index<D> const& J, int j) { return part(u(J, j), k); };
    Source<Real<T>> source = divergence_source(own, I, per_tau);
    T known = poisson(w, p, I) - dilatation(I) * per_tau;
    source.value -= part(known, k);
    return source;
  }
};

template <class T, int D>
void add_part(Grid<D> const& grid, Field<T, D> const& p, int k, Field<Real<T>, D> const& change) {
  for_each(
      "add part", grid.cells().grown(ghosts),
      KOKKOS_LAMBDA(Index<D> I) { part(p(I), k) += change(I); });
}

template <class T, int D>
class Projection;

/// How far a projection goes.
struct ProjectionGoal {
  double tolerance;             ///< The divergence to reach, as a share of `speed`.
  std::optional<double> speed;  ///< By default, this is the largest speed before the projection.
  double reduction = 0;         ///< It may also stop at this share of the first divergence.
  bool dilates = false;         ///< Whether the bodies' dilatation stays in.
  bool thorough = false;        ///< This is as in a Tolerance.
};

/// One patch's part of a projection.
template <class T, int D>
struct Projected {
  Projection<T, D>& projection;
  Patch const& patch;
  Coupling<T, D> const* coupling;  ///< The base grid has none.
  FaceField<T, D> u;
  Field<T, D> p;
  Dilatation<T, D> dilatation;
  /// If this is given, it fills the ghosts of u beyond the sides, and the projection fills the
  /// others.
  std::function<void()> fill_sides;
};

/// Gives the shares of fluid in the children of a coarse cell, which all lie in one tile.
template <class T, int D>
struct FluidShares {
  BandField<T, D> band;

  NUPHAR_INLINE Vec<T, (1 << D)> operator()(Index<D> const& I) const {
    if (band.tiles.size == 0 || band.tiles.slot(2 * I) < 0) return filled<(1 << D)>(T(1));
    return vec<(1 << D)>([&](auto n) {
      return share_of_fluid(OpennessAtBand<T, D>{band}, 2 * I + corner_of<D>(n));
    });
  }
};

/// Each patch has one of these. That of the base grid projects the velocity of all patches.
template <class T, int D>
class Projection {
  using R = Real<T>;
  using Parts = std::vector<Projected<T, D>>;

 public:
  Projection(Patch const& patch, Grid<D> const& grid, FixedSides<D> const& open_sides,
             std::int64_t moving_tiles)
      : grid_(grid),
        box_(grid, open_sides, resized<D>(patch.borders)),
        closed_(open_sides == FixedSides<D>{}),
        poisson_{grid, Multigrid<R, D>(grid, {}, patch.level > 0)} {
    // A moving body leaves most of the residual in its band. Sweeps there alone pay if that is a
    // small part of a large grid. All ranks must agree, so the band is counted at the start.
    std::int64_t const cells = grid.cells().size();
    smooths_band_ =
        moving_tiles > 0 && cells > (1 << 19) && cells > 25 * moving_tiles * tile_cells<D>;
    if constexpr (is_dual<T>) change_ = Field<R, D>("pressure change", grid);
  }

  BoxWeights<R, D> const& box() const { return box_; }

  Vec<Field<R, D>, 2> scratch() { return poisson_.scratch(); }
  void serialize(Archive& archive) { iteration_.serialize(archive); }

  /// The openness is `lasting` if all further solves will use it. Its band lies within `around`.
  void set_openness(Openness<T, D> const& open, Region<D> const& around, bool lasting,
                    bool walls_on_borders) {
    fluid_ = open;
    set_weights(open, around);
    has_open_borders_ = !walls_on_borders;
    poisson_.knows_pockets = false;
    if (lasting && tables_pay()) poisson_.multigrid.tabulate_smallest();
  }

  /// Weighs the gradient on each face by something other than its openness, which is zero on the
  /// same faces.
  void set_weights(Openness<T, D> const& open, Region<D> const& around);

  /// Improves p until the divergence of u - tau w grad p is just the dilatation, and then sets u to
  /// that velocity. The report is in units of velocity. On the borders, each parent's u must be the
  /// mean of its box's. Afterwards its p is such a mean too, in all covered cells.
  SolveReport project(Parts const& parts, R tau, ProjectionGoal const& goal);

  /// Gives what output subtracts from the mean of two pressures. In a closed domain that is its
  /// mean over the fluid. An open side fixes the level by itself, and the result is then zero.
  Wide<T> level(Field<T, D> const& p1, Field<T, D> const& p2) const {
    if (!closed_) return 0;
    Openness<T, D> const open = fluid_;
    auto const sums = reduce(
        "pressure level", grid_.cells(), KOKKOS_LAMBDA(Index<D> I) {
          return open.is_fluid(I) ? Vec<T, 2>{(p1(I) + p2(I)) / 2, 1} : Vec<T, 2>{};
        });
    return sums[0] / max(sums[1], 1.0);
  }

 private:
  template <bool Slopes = false>
  FluidMedium<T, D, Slopes> medium() const {
    return {{box_, {open_}}, around_band_,  stores_weights_ ? &poisson_.stored_weights() : nullptr,
            smooths_band_,   pairs_sweeps_, has_open_borders_,
            wetted_.tiles()};
  }

  /// Solves with the right-hand side source(part) on each patch. In dual numbers, the unknown is
  /// the change of one part of p.
  template <class Source>
  SolveReport solve(Parts const& parts, Source const& source, Tolerance tolerance) {
    using Own = GridSystem<R, D, false, decltype(medium()), decltype(source(parts[0]))>;
    NestedSystem<R, D, Own> system;
    for (auto const& part : parts) {
      Projection& own = part.projection;
      Field<R, D> unknown = own.change_;
      if constexpr (!is_dual<T>) unknown = part.p;
      system.parts.push_back({{own.poisson_, unknown, own.medium(), source(part), raw_field(part.u),
                               parts.size() == 1 && overlap_pays(grid_.cells().size())},
                              part.patch,
                              part.coupling});
    }
    return iteration_.solve(system, tolerance, closed_);
  }

  /// Once the value is known, each slope solves a problem with the same operator. So every
  /// derivative meets the tolerance too, which differentiating the cycles would not ensure.
  template <class Dual = T>
  SolveReport solve_in_duals(Parts const& parts, R tau, Tolerance of_value, Tolerance of_slopes) {
    auto const weights = [](auto const& part) {
      return part.projection.template medium<true>().weights;
    };
    auto const fill_borders = [&] {
      for (auto const& box : std::span(parts).subspan(1)) {
        auto const footprint = box.coupling->cells();
        box.coupling->bring_rim(raw_field(parts[box.patch.parent].p), raw_field(footprint),
                                {.factor = 2});
        fill_border_gradients(*box.coupling, weights(box), box.p, footprint);
      }
    };
    SolveReport report;
    fill_borders();
    for (int k = 0; k <= Number<Dual>::slopes && (k == 0 || report.converged); ++k) {
      for (auto const& part : parts) part.projection.change_.fill(0);
      auto const source = [&](Projected<T, D> const& part) {
        return PartSource<T, D, decltype(weights(part))>{
            part.u,
            part.p,
            weights(part),
            1 / tau,
            part.dilatation,
            k,
            part.coupling != nullptr ? part.coupling->cells() : Field<T, D>()};
      };
      SolveReport const own = solve(parts, source, k == 0 ? of_value : of_slopes);
      for (auto const& part : parts)
        add_part(part.projection.grid_, part.p, k, part.projection.change_);
      fill_borders();
      if (k == 0 || !own.converged) report = own;
    }
    return report;
  }

  Grid<D> grid_;
  BoxWeights<R, D> box_;
  bool closed_;  ///< Whether the grid has no open side.
  Openness<T, D> fluid_;
  Openness<T, D> open_;  ///< The weights, which are the same unless the step is implicit.
  bool smooths_band_ = false;
  bool stores_weights_ = false;
  bool pairs_sweeps_ = false;
  bool has_open_borders_ = false;
  Region<D> around_band_{};
  TileSubset<D> wetted_;
  PoissonGrid<R, D> poisson_;
  PoissonIteration<R, D> iteration_;
  Field<R, D> change_;
};

template <class T, int D>
void Projection<T, D>::set_weights(Openness<T, D> const& open, Region<D> const& around) {
  open_ = open;
  has_open_borders_ = false;
  Tiles<D> const& tiles = open.band.tiles;
  stores_weights_ = !is_dual<T> && band_fills_grid(share_of(grid_.cells()).size(),
                                                   std::int64_t{tiles.size} * tile_cells<D>);
  // A chain needs some million cells to fill a GPU.
  pairs_sweeps_ = chains_pay<D> && grid_.cells().size() > std::int64_t{rank_count()} << 22 &&
                  !on_any_rank(stores_weights_);
  if (pairs_sweeps_ || smooths_band_) select_wetted(wetted_, share_of(grid_.cells()), open);
  Region<D> const before = std::exchange(around_band_, around);
  poisson_.set_weights(medium(), hull(before, around_band_), stores_weights_);
}

template <class T, int D>
SolveReport Projection<T, D>::project(Parts const& parts, R tau, ProjectionGoal const& goal) {
  Tolerance const relative{
      .relative = goal.tolerance, .reduction = goal.reduction, .thorough = goal.thorough};
  Tolerance wanted = relative;
  if (goal.speed) wanted.absolute = std::exchange(wanted.relative, 0) * *goal.speed / tau;
  // A rank whose band is empty stores no dilatation, but takes the same steps as the others.
  bool const dilates = std::ranges::any_of(
      parts, [](auto const& part) { return part.dilatation.band.values != nullptr; });
  SolveReport report;
  if constexpr (is_dual<T>) {
    report = solve_in_duals(parts, tau, wanted, relative);
  } else if (dilates) {
    report = solve(
        parts,
        [&](auto const& part) {
          return DivergenceSource<T, D>{part.u, 1 / tau, part.dilatation};
        },
        wanted);
  } else {
    report = solve(
        parts,
        [&](auto const& part) {
          return DivergenceSource<T, D, false>{part.u, 1 / tau};
        },
        wanted);
  }
  for (auto const& part : parts) {
    Projection const& own = part.projection;
    Region<D> const all = share_of(own.grid_.cells());
    auto const subtract = [&](Region<3> const& box) {
      Region<D> faces = resized<D>(box);
      if (faces.size() == 0) return;
      for (int j = 0; j < D; ++j) faces.upper[j] += int{faces.upper[j] == all.upper[j]};
      own.template medium<is_dual<T>>().each_part(faces, [&](auto const& cells, auto const& w) {
        subtract_gradient(cells, w, part.u, part.p, tau);
      });
    };
    part.fill_sides ? halo_of(resized<3>(own.grid_), D, {ghosts, ghosts, true})
                          .after(raw_field(part.u), subtract, part.fill_sides)
                    : subtract(resized<3>(all));
  }
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!part->patch.covered.empty()) exchange_ghosts(part->projection.grid_, part->p);
    if (part->coupling == nullptr) continue;
    part->coupling->restrict_cells(part->p, parts[part->patch.parent].p, 0.5,
                                   FluidShares<T, D>{part->projection.fluid_.band});
  }
  for (double* value : {&report.residual, &report.first_residual, &report.target, &report.scale,
                        &report.imbalance, &report.left_out})
    *value *= tau;
  return report;
}

// Multigrid takes longest to compile, and depends on no closure. So programs use the library's.
extern template class Projection<float, 2>;
extern template class Projection<float, 3>;
extern template class Projection<double, 2>;
extern template class Projection<double, 3>;

}  // namespace nuphar::detail
