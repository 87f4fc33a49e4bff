// The Cahn-Hilliard equation dc/dt = laplacian(c^3 - c - w^2 laplacian(c)) in a closed box, by the
// implicit trapezoidal rule. A source is made to fit a chosen solution.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;
constexpr int D = 2;
constexpr double width = 0.1;

template <class T>
KOKKOS_INLINE_FUNCTION T exact(Vec<T, D> const& x, double t) {
  return 0.9 * exp(-4 * t) * product<D>([&](auto j) { return cos(pi * x[j]); });
}

KOKKOS_INLINE_FUNCTION double source(Vec<double, D> const& x, double t) {
  auto const [c, slope] =
      exact(vec<D>([&](auto j) { return Dual<double, D>::variable(x[j], j); }), t);
  double const k2 = D * pi * pi;
  return c * (-4 + k2 * (3 * c * c - 1 + square(width) * k2) - 6 * dot(slope, slope));
}

double error_on(int n) {
  Grid<D> const grid{.size = filled<D>(n), .spacing = 1.0 / n};
  auto const closed = all_sides<D>(Condition::neumann);
  Field<double, D> const c("c", grid);
  Field<double, D> const known("known part", grid);
  Field<double, D> const half("first factor", grid);
  Field<double, D> const change("change", grid);
  assign(
      "start", grid, c, KOKKOS_LAMBDA(Index<D> I) { return exact(grid.centre(I), 0); });
  fill_ghosts(grid, c, closed);
  auto const rate = KOKKOS_LAMBDA(Index<D> I, double t) {
    auto const potential = [&](Index<D> J) {
      return c(J) * (square(c(J)) - 1) - square(width * n) * laplacian(c, J);
    };
    return square(n) * laplacian(potential, I) + source(grid.centre(I), t);
  };

  // A step's equation is close to (1 - s laplacian)^2 change = defect, which is two Helmholtz
  // problems. Solving them again and again removes the defect.
  int const steps = n / 4;
  double const dt = 0.05 / steps;
  double const s = width * sqrt(dt / 2);
  Poisson<double, D> helmholtz(grid, closed);
  helmholtz.set_absorption(1 / s);
  int cycles = 0;
  for (int step = 0; step < steps; ++step) {
    double const t = step * dt;
    assign(
        "known part", grid, known,
        KOKKOS_LAMBDA(Index<D> I) { return c(I) + dt / 2 * rate(I, t); });
    auto const defect = KOKKOS_LAMBDA(Index<D> I) {
      return (known(I) + dt / 2 * rate(I, t + dt) - c(I)) / (s * s);
    };
    auto const size = KOKKOS_LAMBDA(Index<D> I) { return abs(change(I)); };
    do {
      for (auto const& guess : {half, change}) guess.fill(0);
      cycles = max(cycles, helmholtz.solve(half, defect, {}, 1e-3));
      cycles = max(cycles, helmholtz.solve(change, half, {}, 1e-3));
      assign(
          "improve", grid, c, KOKKOS_LAMBDA(Index<D> I) { return c(I) + change(I); });
      fill_ghosts(grid, c, closed);
    } while (reduce_max("change", grid.cells(), size) > 1e-10);
  }
  if (Runtime::rank() == 0) std::printf("cycles_%d = %d\n", n, cycles);
  return reduce_max(
      "error", grid.cells(),
      KOKKOS_LAMBDA(Index<D> I) { return abs(c(I) - exact(grid.centre(I), 0.05)); });
}

int main() {
  Runtime const runtime;
  double const coarse = error_on(32);
  double const fine = error_on(128);
  if (Runtime::rank() == 0)
    std::printf("error = %g\norder = %g\n", fine, std::log2(coarse / fine) / 2);
}
