#pragma once

#include "nuphar/core/mat.hpp"
#include "nuphar/poisson/solver.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar {
namespace detail {

struct Uniform {
  double value;
  NUPHAR_INLINE double operator()(auto const& /*I*/) const { return value; }
};

/// Stores c in the solver's units, and tells whether it is positive anywhere.
template <class T, int D, class Absorption>
bool store_absorption(Grid<D> const& grid, Absorption const& c, Field<T, D> const& stored) {
  auto const scaled = KOKKOS_LAMBDA(Index<D> I) { return T(square(grid.spacing) * c(I)); };
  auto const extremes = reduce_max(
      "absorption", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return scaled(I) * Vec<T, 2>{-1, 1};
      });
  if (!(extremes[0] <= 0 && extremes[1] < infinity)) {
    throw Error(Error::Kind::bad_input,
                "Poisson's absorption c must be finite, and zero or positive, in every cell.");
  }
  assign("absorption", grid.cells(), stored, scaled);
  return extremes[1] > 0;
}

}  // namespace detail

/// Solves c p - div(k grad p) = f to second order, by multigrid. If c is zero and no side's
/// condition involves the value, p has a mean of zero. So has f, once the flux through the sides is
/// counted: any rest is left out.
template <class T, int D>
class Poisson {
  static_assert(std::is_floating_point_v<T>, "Poisson solves in float or double.");

 public:
  /// Until they are set, k is 1 and c is 0.
  Poisson(Grid<D> const& grid, Conditions<D> const& conditions)
      : Poisson(grid, detail::as_robin(conditions)) {}

  template <std::same_as<RobinConditions<D>> Sides>
  Poisson(Grid<D> const& grid, Sides const& conditions)
      : grid_{grid.size, grid.spacing, grid.origin, grid.periodic, detail::ghosts, grid.partition},
        conditions_(conditions),
        solver_(grid_, films()),
        medium_{{{{grid_, {}}, {"coefficient", grid_}}, solver_.absorption()}} {
    for (int j = 0; j < D; ++j) {
      for (int side = 0; side < 2; ++side) {
        Robin const& condition = conditions_[j][side];
        if (grid_.periodic[j] || condition.a == 0) continue;
        sides_hold_level_ = true;
        medium_.weights.faces.box.side[j][side] = 1 / (T(0.5) + films().thickness[j][side]);
      }
    }
    medium_.weights.faces.factor.fill(1);
    solver_.set_weights(medium_);
  }

  /// c is a number, or a Field or a formula c(I).
  template <class Absorption>
  void set_absorption(Absorption const& c) {
    if constexpr (std::is_arithmetic_v<Absorption>) {
      set_absorption(detail::Uniform{static_cast<double>(c)});
    } else {
      detail::require_kind<detail::Staggering::centres, Absorption>();
      if constexpr (requires { raw_field(c); }) detail::require_grid("set_absorption", grid_, c);
      absorbs_ = detail::store_absorption(grid_, c, solver_.absorption());
      solver_.absorption_changed();
    }
  }

  /// k(I, j) is the coefficient on a face.
  template <class Coefficient>
  void set_coefficient(Coefficient const& k) {
    detail::require_kind<detail::Staggering::faces, Coefficient>();
    if constexpr (requires { raw_field(k); }) detail::require_grid("set_coefficient", grid_, k);
    Grid<D> const grid = grid_;
    auto const stored = medium_.weights.faces.factor;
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
    detail::require_kind<detail::Staggering::centres, Rhs>();
    detail::require_grid("Poisson::solve", grid_, p);
    if constexpr (requires { raw_field(f); }) detail::require_grid("Poisson::solve", grid_, f);
    Grid<D> const grid = grid_;
    auto const conditions = conditions_;
    auto const k = medium_.weights.faces.factor;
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
          total += h / (conditions[j][side].b + conditions[j][side].a * h / 2) *
                   k(I + side * delta(j), j) *
                   given(detail::on_side(grid, grid.centre(I), j, side), j, side);
        }
      }
      return detail::Source<T>{T(total), {T(total)}};
    };
    auto const report =
        solver_.solve(p, medium_, source, {tolerance, 0}, !sides_hold_level_ && !absorbs_);
    if (!report.converged) {
      throw Error(Error::Kind::diverged,
                  "the Poisson solve failed. Check that p, f and the values on the sides are "
                  "finite, or raise the tolerance.");
    }
    fill_ghosts(grid, p, conditions, given);
    return report.cycles;
  }

 private:
  using Weights = detail::ScaledWeights<T, D, FaceField<T, D>>;

  detail::Films<T, D> films() const {
    return {mat<D, 2>([&](int j, int side) {
      auto const [a, b] = conditions_[j][side];
      return T(grid_.periodic[j] || a == 0 ? 0 : b / (a * grid_.spacing));
    })};
  }

  Grid<D> grid_;
  RobinConditions<D> conditions_;
  detail::PoissonSolver<T, D, true> solver_;
  detail::Medium<detail::Absorbing<Weights, Field<T, D>>> medium_;
  bool sides_hold_level_ = false;  ///< Whether the condition of any side involves the value.
  bool absorbs_ = false;
};

}  // namespace nuphar
