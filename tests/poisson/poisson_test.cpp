#include <gtest/gtest.h>

#include "nuphar/nuphar.hpp"
#include "support/labels.hpp"

namespace nuphar {
namespace {

/// Solves for p = 1 + 2x - 3y with k = 2 + x, twice, and gives the error with that of the ghosts.
template <class T>
double error_of_plane(Conditions<2> const& conditions) {
  Grid<2> const grid{{23, 10}, 0.1, {-1.15, -0.5}};
  double const level = conditions == Conditions<2>{} ? 0 : 1;
  Vec<double, 2> const slope{2, -3};
  auto const given = KOKKOS_LAMBDA(Vec<double, 2> x, int axis, int side) {
    return conditions[axis][side] == Condition::dirichlet ? level + dot(slope, x)
                                                          : (2 * side - 1) * slope[axis];
  };
  Poisson<T, 2> poisson(grid, conditions);
  poisson.set_coefficient(KOKKOS_LAMBDA(Index<2> I, int j) { return 2 + grid.face(I, j)[0]; });
  Field<T, 2> const p("p", grid);
  Field<T, 2> const f("f", grid);
  f.fill(-2);
  for (int pass = 0; pass < 2; ++pass) poisson.solve(p, f, given);
  auto const error = KOKKOS_LAMBDA(Index<2> I) {
    return abs(p(I) - level - dot(slope, grid.centre(I)));
  };
  return max(reduce_max("error", grid.cells().along(0, -2, 25), error),
             reduce_max("error", grid.cells().along(1, -2, 12), error));
}

TEST(PublicPoisson, IsExactForAPlaneWithAnyConditions) {
  for (int bits = 0; bits < 16; ++bits) {
    auto const conditions = mat<2, 2>(
        [&](int j, int side) { return static_cast<Condition>(bits >> (2 * j + side) & 1); });
    EXPECT_LT(error_of_plane<double>(conditions), 1e-9) << bits;
    EXPECT_LT(error_of_plane<float>(conditions), 1e-3) << bits;
  }
}

/// Solves c p - laplacian(p) = f for p = exp(x) cos(2 y), with the Robin condition a p + dp/dn on
/// all sides. c varies about its given size. Gives the error and the cycles.
Vec<double, 2> helmholtz_on(int n, double c, double a) {
  Grid<2> const grid{.size = {n, n - 3}, .spacing = 1.0 / n, .ghosts = 3};
  auto const exact = KOKKOS_LAMBDA(Vec<double, 2> x) { return exp(x[0]) * cos(2 * x[1]); };
  auto const given = KOKKOS_LAMBDA(Vec<double, 2> x, int axis, int side) {
    return a * exact(x) + (2 * side - 1) * (axis == 0 ? exact(x) : -2 * exp(x[0]) * sin(2 * x[1]));
  };
  Field<double, 2> const p("p", grid);
  Field<double, 2> const absorption("c", grid);
  Field<double, 2> const f("f", grid);
  assign(
      "c", grid, absorption, KOKKOS_LAMBDA(Index<2> I) { return 2 * c * grid.centre(I)[0]; });
  assign(
      "f", grid, f,
      KOKKOS_LAMBDA(Index<2> I) { return (absorption(I) + 3) * exact(grid.centre(I)); });
  Poisson<double, 2> poisson(grid, all_sides<2>(Robin(a, 1)));
  poisson.set_absorption(absorption);
  int const cycles = poisson.solve(p, f, given);
  double const error = reduce_max(
      "error", grid.cells().along(0, -1, n + 1),
      KOKKOS_LAMBDA(Index<2> I) { return abs(p(I) - exact(grid.centre(I))); });
  return {error, 1.0 * cycles};
}

SLOW_TEST(Helmholtz, IsOfSecondOrderInAsFewCyclesAsPoisson) {
  double const most_cycles = helmholtz_on(300, 0, 1e30)[1] + 1;
  for (auto const& [c, a] :
       {std::pair{0.0, 0.5}, {0, 100}, {1, 0}, {1e3, 0}, {1e3, 10}, {1e6, 1e30}}) {
    auto const fine = helmholtz_on(300, c, a);
    EXPECT_GT(std::log2(helmholtz_on(150, c, a)[0] / fine[0]), 1.85) << c << ' ' << a;
    EXPECT_LE(fine[1], most_cycles) << c << ' ' << a;
  }
}

TEST(Helmholtz, RefusesANegativeAbsorption) { EXPECT_THROW(helmholtz_on(8, -1, 1), Error); }

void solve_with(double k, double f) {
  Grid<2> const grid{{8, 8}};
  Poisson<double, 2> poisson(grid, all_sides<2>(Condition::dirichlet));
  poisson.set_coefficient(KOKKOS_LAMBDA(Index<2>, int) { return k; });
  poisson.solve(
      {"p", grid}, KOKKOS_LAMBDA(Index<2>) { return f; });
}

TEST(PublicPoisson, RefusesWhatItCannotSolve) {
  EXPECT_NO_THROW(solve_with(1, 0));
  EXPECT_THROW(solve_with(-1, 1), Error);
  EXPECT_THROW(solve_with(1, NAN), Error);
}

}  // namespace
}  // namespace nuphar
