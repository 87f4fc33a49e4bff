// Fields at all kinds of place, with wide ghosts. These tests also run on several ranks.
#include <gtest/gtest.h>

#include "nuphar/nuphar.hpp"

namespace nuphar {
namespace {

template <int D>
KOKKOS_INLINE_FUNCTION double plane(Vec<double, D> const& x, int component = 0) {
  return 1 + component + sum<D>([&](auto j) { return (2 - 3 * j + component) * x[j]; });
}

template <class AnyField, int D>
void set_to_plane(Grid<D> const& grid, AnyField const& field) {
  using Parts = detail::ComponentsOf<AnyField>;
  for_each(
      "plane", grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
        each<Parts::count>([&](auto c) {
          Place const place = Parts::place(c);
          if (grid.has(I, place)) Parts::of(field, I, c) = plane(grid.point(I, place), c);
        });
      });
}

/// Gives the error of the ghosts that a plane gets from conditions that hold for it. Ghosts beyond
/// several sides at once are left out.
template <class AnyField, int D>
double error_of_ghosts(Grid<D> const& grid, RobinConditions<D> const& conditions) {
  using Parts = detail::ComponentsOf<AnyField>;
  AnyField const field("field", grid);
  field.fill(NAN);
  set_to_plane(grid, field);
  fill_ghosts(
      grid, field, conditions, KOKKOS_LAMBDA(Vec<double, D> x, int axis, int side) {
        auto const values = vec<Parts::count>([&](auto c) {
          return conditions[axis][side].a * plane(x, c) +
                 conditions[axis][side].b * (2 * side - 1) * (2 - 3 * axis + c);
        });
        return detail::converted<double>(values);
      });
  double worst = 0;
  for (int j = 0; j < D; ++j) {
    double const error = reduce_max(
        "error", grid.cells().along(j, -grid.ghosts, grid.size[j] + grid.ghosts),
        KOKKOS_LAMBDA(Index<D> I) {
          return sum<Parts::count>([&](auto c) {
            return abs(Parts::of(field, I, c) - plane(grid.point(I, Parts::place(c)), c));
          });
        });
    worst = error < worst ? worst : error;
    if (std::isnan(worst)) break;
  }
  return worst;
}

TEST(Staggered, GhostsContinueAPlaneUnderEveryCondition) {
  std::array<Robin, 3> const kinds{Condition::dirichlet, Condition::neumann, Robin(2, 0.3)};
  for (int ghosts = 1; ghosts <= 4; ++ghosts) {
    for (int n = 0; n < 9; ++n) {
      auto const sides =
          mat<3, 2>([&](int j, int side) { return kinds[(side == 0 ? n + j : n / 3) % 3]; });
      // The sizes include grids, and parts of them, that are thinner than the ghosts.
      Grid<3> const grid{{1 + n % 4, 3, 10}, 0.1, {-1, 0, 2}, {}, ghosts};
      EXPECT_LT((error_of_ghosts<FaceField<double, 3>>(grid, sides)), 1e-10) << ghosts << ' ' << n;
      EXPECT_LT((error_of_ghosts<EdgeField<double, 3>>(grid, sides)), 1e-10) << ghosts << ' ' << n;
    }
  }
}

double error_across_periodic_sides(int ghosts) {
  Grid<2> const grid{.size = {10, 3}, .periodic = {true, true}, .ghosts = ghosts};
  CornerField<double, 2> const q("q", grid);
  auto const code = KOKKOS_LAMBDA(Index<2> I) { return (I[0] + 10) % 10 + 100 * ((I[1] + 6) % 3); };
  assign("code", grid, q, code);
  fill_ghosts(grid, q, all_sides<2>(Condition::dirichlet));
  return reduce_max(
      "error", grid.cells(), KOKKOS_LAMBDA(Index<2> I) {
        Index<2> const far = filled<2>(ghosts);
        return abs(q(I + far) - code(I + far)) + abs(q(I - far) - code(I - far));
      });
}

TEST(Staggered, AGridHasOneToFourLayersOfGhosts) {
  for (int ghosts = 1; ghosts <= 4; ++ghosts) EXPECT_EQ(error_across_periodic_sides(ghosts), 0);
  EXPECT_THROW(error_across_periodic_sides(5), Error);
  EXPECT_THROW(Robin(-1, 1), Error);
}

template <int D>
Vec<double, 3> errors_of_operators() {
  Grid<D> const grid{filled<D>(9), 0.5, filled<D>(-1.0)};
  EdgeField<double, D> const e("e", grid);
  FaceField<double, D> const u("u", grid);
  CornerField<double, D> const q("q", grid);
  set_to_plane(grid, e);
  set_to_plane(grid, u);
  set_to_plane(grid, q);
  exchange_ghosts(grid, e);
  exchange_ghosts(grid, u);
  exchange_ghosts(grid, q);
  return reduce_max(
      "errors", grid.cells().grown(-2), KOKKOS_LAMBDA(Index<D> I) {
        auto const rough = [](Index<D> const& J, int k) {
          return sin(J[0] * (k + 1.0) + J[1] * J[D - 1]);
        };
        auto const curl_of_rough = [&](Index<D> const& J, int j) {
          return curl_on_face(rough, J, j);
        };
        Vec<double, D> const x = grid.centre(I) + filled<D>(0.21);
        double error =
            abs(interpolate(grid, q, x) - plane(x)) + abs(interpolate(grid, u, x)[1] - plane(x, 1));
        for (Place const to : {Place::centre(), Place::face(1), Place::edge(2), Place::corner()}) {
          error += abs(interpolate(e, I, 2, to) - plane(grid.point(I, to), D == 3 ? 2 : 0)) +
                   abs(interpolate(u, I, 0, to) - plane(grid.point(I, to))) +
                   abs(interpolate(q, I, to) - plane(grid.point(I, to)));
        }
        // Component k of the plane has the slope 2 - 3 j + k along axis j.
        double const exact_curl = D == 3 ? 4 : -1;
        return Vec<double, 3>{error, abs(divergence(curl_of_rough, I)),
                              abs(curl_on_face(e, I, 0) / grid.spacing - exact_curl)};
      });
}

TEST(Staggered, InterpolationAndCurlsAreExactForPlanes) {
  for (auto const& errors : {errors_of_operators<2>(), errors_of_operators<3>()}) {
    for (double const error : errors.values) EXPECT_LT(error, 1e-12);
  }
}

double seen_after_swap() {
  Grid<2> const grid{{8, 12}};
  FaceField<float, 2> const a("a", grid);
  FaceField<float, 2> const b("b", grid);
  a.fill(1);
  b.fill(5);
  auto const closure = KOKKOS_LAMBDA(Index<2> I) { return a(I - 2 * delta(0), 1) - b(I, 0); };
  swap_values(a, b);
  return -reduce_max(
      "seen", grid.cells(), KOKKOS_LAMBDA(Index<2> I) { return -closure(I); });
}

TEST(Staggered, ClosuresFollowASwapOfValues) { EXPECT_EQ(seen_after_swap(), 4); }

/// Sound in a closed tube, with a source that depends on the time.
double error_of_steps(int steps) {
  Grid<2> const grid{{12, 2}, 1.0 / 12};
  Field<double, 2> const p("p", grid);
  FaceField<double, 2> const u("u", grid);
  auto const mode = KOKKOS_LAMBDA(Index<2> I) { return cos(pi * grid.centre(I)[0]); };
  assign("start", grid, p, mode);
  auto const prepare = [&](double /*t*/) {
    fill_ghosts(grid, p, Conditions<2>{});
    fill_ghosts(grid, u, all_sides<2>(Condition::dirichlet), Conditions<2>{});
  };
  auto const p_rate = KOKKOS_LAMBDA(Index<2> I, double t) {
    return exp(t) - divergence(u, I) / grid.spacing;
  };
  auto const u_rate = KOKKOS_LAMBDA(Index<2> I, int j) {
    return -gradient(p, I, j) / grid.spacing;
  };
  RungeKutta const method(grid, p, u);
  for (int n = 0; n < steps; ++n)
    method.step(1.0 * n / steps, 1.0 / steps, prepare, p_rate, u_rate);
  double const frequency = 2 * sin(pi * grid.spacing / 2) / grid.spacing;
  return reduce_max(
      "error", grid.cells(),
      KOKKOS_LAMBDA(Index<2> I) { return abs(p(I) - expm1(1.0) - cos(frequency) * mode(I)); });
}

TEST(Staggered, RungeKuttaIsOfThirdOrder) {
  EXPECT_NEAR(std::log2(error_of_steps(20) / error_of_steps(40)), 3, 0.1);
}

}  // namespace
}  // namespace nuphar
