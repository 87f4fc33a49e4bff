// The projection, which takes the divergence out of a velocity with the gradient of a pressure.
// Pressures are stored over the density and the spacing, so a difference is an acceleration.
#pragma once

#include "nuphar/body/band.hpp"
#include "nuphar/poisson/solver.hpp"

namespace nuphar::detail {

/// The box with the bodies in it. Only the band reads weights from memory.
template <class T, int D>
struct FluidMedium {
  ScaledWeights<T, D, Openness<T, D>> weights;

  void each_part(Region<D> const& region, auto const& visit) const {
    Tiles<D> const& tiles = weights.factor.band.tiles;
    visit(Outside<D>{region, tiles}, weights.box);
    if (tiles.size > 0) visit(Inside<D>{region, tiles}, weights);
  }
};

/// -div u / tau, with the largest speed around the cell for its scale.
template <class T, int D>
struct DivergenceSource {
  FaceField<T, D> u;
  T per_tau;

  NUPHAR_INLINE Source<T> operator()(Index<D> const& I) const {
    T const speed_squared =
        sum<D>([&](auto j) { return max(square(u(I, j)), square(u(I + delta(j), j))); });
    return {-divergence(u, I) * per_tau, speed_squared * square(per_tau)};
  }
};

template <class T, int D, class Cells, class Weights>
void subtract_gradient(Cells const& cells, Weights const& w, FaceField<T, D> const& u,
                       Field<T, D> const& p, T tau) {
  assign(
      "project", cells, u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) { return u(I, j) - tau * w(I, j) * gradient(p, I, j); });
      });
}

template <class T, int D>
class Projection {
 public:
  Projection(Grid<D> const& grid, FixedSides<D> const& outflows)
      : grid_(grid), medium_{{BoxWeights<T, D>(grid, outflows), {}}}, solver_(grid) {
    for (auto const& pair : outflows.values) closed_ = closed_ && !pair[0] && !pair[1];
  }

  /// Whether the domain has no outflow.
  bool closed() const { return closed_; }

  BoxWeights<T, D> const& box() const { return medium_.weights.box; }

  void set_openness(Openness<T, D> const& open) {
    medium_.weights.factor = open;
    solver_.set_weights(medium_);
  }

  /// Improves p until u - tau w grad p has no divergence, and makes u that. The tolerance and the
  /// report are in units of velocity.
  SolveReport project(FaceField<T, D> const& u, Field<T, D> const& p, T tau, Tolerance tolerance) {
    exchange_ghosts(grid_, u, 1);
    tolerance.absolute /= tau;
    SolveReport report =
        solver_.solve(p, medium_, DivergenceSource<T, D>{u, 1 / tau}, tolerance, closed_);
    medium_.each_part(grid_.corners(), [&](auto const& cells, auto const& w) {
      subtract_gradient(cells, w, u, p, tau);
    });
    for (double* value : {&report.residual, &report.scale, &report.imbalance}) *value *= tau;
    return report;
  }

  /// What to take from p to put it at its documented level: its mean over the fluid of a closed
  /// domain, and otherwise nothing.
  double level(Field<T, D> const& p) const {
    if (!closed_) return 0;
    Openness<T, D> const open = medium_.weights.factor;
    auto const sums = tally<2, 2>(
        "pressure level", grid_.cells(), KOKKOS_LAMBDA(Index<D> I) {
          return open.is_fluid(I) ? Vec<T, 2>{p(I), 1} : Vec<T, 2>{};
        });
    return sums[0] / max(sums[1], 1.0);
  }

 private:
  Grid<D> grid_;
  FluidMedium<T, D> medium_;
  PoissonSolver<T, D> solver_;
  bool closed_ = true;
};

}  // namespace nuphar::detail
