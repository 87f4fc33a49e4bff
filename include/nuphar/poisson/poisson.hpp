#pragma once

#include "nuphar/core/mat.hpp"
#include "nuphar/poisson/solver.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar {

/// Solves -div(k grad p) = f to second order, by multigrid. With no Dirichlet side, p has a mean of
/// zero, and so has f once the flux through the sides is counted: any rest is left out.
template <class T, int D>
class Poisson {
  static_assert(std::is_floating_point_v<T>, "Poisson solves in float or double.");

 public:
  /// The coefficient k is 1 until it is set.
  Poisson(Grid<D> const& grid, Conditions<D> const& conditions)
      : grid_(grid),
        conditions_(conditions),
        medium_{{{grid, fixed()}, {"coefficient", grid}}},
        solver_(grid) {
    medium_.weights.factor.fill(1);
    solver_.set_weights(medium_);
  }

  /// k(I, j) is the coefficient on a face.
  template <class Coefficient>
  void set_coefficient(Coefficient const& k) {
    if constexpr (requires { raw_field(k); }) detail::require_grid("set_coefficient", grid_, k);
    Grid<D> const grid = grid_;
    auto const stored = medium_.weights.factor;
    double const worst = reduce_max(
        "coefficient", grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
          return max<D>([&](auto j) {
            if (!grid.has_face(I, j) || detail::first_copy(grid, I) != I) return 0;
            T const value = stored(I, j) = T(k(I, j));
            return value > 0 && value < detail::infinity ? 0 : 1;
          });
        });
    if (worst > 0) {
      throw Error(Error::Kind::bad_input,
                  "Poisson's coefficient must be positive and finite on every face.");
    }
    exchange_ghosts(grid, stored, 1);
    solver_.set_weights(medium_);
  }

  /// Improves p until the residual's rms is `tolerance` times the largest source, fills its ghosts,
  /// and gives the count of cycles. f(I) is a Field or a formula; `given` is as in fill_ghosts.
  template <class Rhs, class Given = detail::Homogeneous<T>>
  int solve(Field<T, D> const& p, Rhs const& f, Given const& given = {},
            double tolerance = std::is_same_v<T, float> ? 1e-6 : 1e-12) {
    detail::require_grid("Poisson::solve", grid_, p);
    if constexpr (requires { raw_field(f); }) detail::require_grid("Poisson::solve", grid_, f);
    Grid<D> const grid = grid_;
    auto const conditions = conditions_;
    auto const k = medium_.weights.factor;
    // The sides' values go into the source, so the solver must find zeros in the ghosts.
    for (int axis = 0; axis < D; ++axis) {
      for (int const layer : {-1, grid.size[axis]}) {
        assign(
            "clear ghosts", grid.cells().along(axis, layer, layer + 1), p,
            KOKKOS_LAMBDA(Index<D>) { return T(0); });
      }
    }
    exchange_ghosts(grid, p, 1);
    auto const source = KOKKOS_LAMBDA(Index<D> I) {
      double const h = grid.spacing;
      double total = h * h * f(I);
      for (int j = 0; j < D; ++j) {
        for (int side = 0; side < 2; ++side) {
          if (grid.periodic[j] || I[j] != side * (grid.size[j] - 1)) continue;
          total += (conditions[j][side] == Condition::dirichlet ? 2 : h) *
                   k(I + side * delta(j), j) *
                   given(detail::on_side(grid, grid.centre(I), j, side), j, side);
        }
      }
      return detail::Source<T>{T(total), {T(total)}};
    };
    auto const report =
        solver_.solve(p, medium_, source, {tolerance, 0}, fixed() == detail::FixedSides<D>{});
    if (!report.converged) {
      throw Error(Error::Kind::diverged,
                  "the Poisson solve failed. Check that p, f and the values on the sides are "
                  "finite, or raise the tolerance.");
    }
    fill_ghosts(grid, p, conditions, given);
    return report.cycles;
  }

 private:
  detail::FixedSides<D> fixed() const {
    return mat<D, 2>([&](int j, int side) {
      return !grid_.periodic[j] && conditions_[j][side] == Condition::dirichlet;
    });
  }

  Grid<D> grid_;
  Conditions<D> conditions_;
  detail::Medium<detail::ScaledWeights<T, D, FaceField<T, D>>> medium_;
  detail::PoissonSolver<T, D> solver_;
};

}  // namespace nuphar
