// -div(k grad p) = f in a cube, with a varying k and all three kinds of side. The source is made to
// fit a chosen solution, and dual numbers take the derivatives that this needs.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;
using Point = Vec<double, 3>;

template <class T>
KOKKOS_INLINE_FUNCTION T exact(Vec<T, 3> const& x) {
  return exp(x[0]) * cos(2 * x[1] + 1) * (2 + sin(2 * pi * x[2]));
}

KOKKOS_INLINE_FUNCTION Point exact_gradient(Point const& x) {
  return exact(vec<3>([&](auto j) { return Dual<double, 3>::variable(x[j], j); })).slope;
}

KOKKOS_INLINE_FUNCTION double conductivity(Point const& x) {
  return 2 + x[0] * x[1] + cos(2 * pi * x[2]);
}

/// Minus the divergence of the exact flux, by a difference far finer than any grid here.
KOKKOS_INLINE_FUNCTION double source(Point const& x) {
  return sum<3>([&](auto j) {
    Point const step = vec<3>([&](auto k) { return k == j ? 1e-5 : 0; });
    auto const flux = [&](Point const& y) { return conductivity(y) * exact_gradient(y)[j]; };
    return (flux(x - step) - flux(x + step)) / 2e-5;
  });
}

double error_on(int n) {
  Grid<3> const grid{.size = filled<3>(n), .spacing = 1.0 / n, .periodic = {false, false, true}};
  Conditions<3> conditions = all_sides<3>(Condition::neumann);
  conditions[0] = {Condition::dirichlet, Condition::dirichlet};
  auto const given = KOKKOS_LAMBDA(Point x, int axis, int side) {
    return axis == 0 ? exact(x) : (2 * side - 1) * exact_gradient(x)[axis];
  };

  Poisson<double, 3> poisson(grid, conditions);
  poisson.set_coefficient(
      KOKKOS_LAMBDA(Index<3> I, int j) { return conductivity(grid.face(I, j)); });
  Field<double, 3> const p("p", grid);
  int const cycles = poisson.solve(
      p, KOKKOS_LAMBDA(Index<3> I) { return source(grid.centre(I)); }, given);
  std::printf("cycles_%d = %d\n", n, cycles);
  return reduce_max(
      "error", grid.cells(),
      KOKKOS_LAMBDA(Index<3> I) { return abs(p(I) - exact(grid.centre(I))); });
}

int main() {
  Runtime const runtime;
  double const coarse = error_on(40);
  double const fine = error_on(80);
  std::printf("error = %g\norder = %g\n", fine, std::log2(coarse / fine));
}
