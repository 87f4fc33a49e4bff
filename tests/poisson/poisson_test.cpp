#include <gtest/gtest.h>

#include "nuphar/nuphar.hpp"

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
