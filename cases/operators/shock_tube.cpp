// Euler's equations of a gas, by fifth-order WENO: a smooth wave, and Sod's shock tube.
#include <cstdio>

#include "weno.hpp"

using namespace nuphar;
constexpr int D = 2;
using Gas = Vec<double, D + 2>;  // It holds the momentum, then the density and the energy.

KOKKOS_INLINE_FUNCTION Gas gas(double density, double speed, double pressure) {
  Gas q{density * speed};
  q[D] = density;
  q[D + 1] = pressure / 0.4 + density * square(speed) / 2;
  return q;
}

KOKKOS_INLINE_FUNCTION double pressure(Gas const& q) {
  return 0.4 * (q[D + 1] - sum<D>([&](auto j) { return square(q[j]); }) / (2 * q[D]));
}

struct Euler {
  KOKKOS_INLINE_FUNCTION Gas operator()(Gas const& q, int j) const {
    Gas flux = q[j] / q[D] * q;
    flux[j] += pressure(q);
    flux[D + 1] += pressure(q) * q[j] / q[D];
    return flux;
  }
};

/// Gives the gas at the time 0.2, in a tube that is periodic or else starts with Sod's jump.
Field<Gas, D> solve(Grid<D> const& grid, int steps) {
  Field<Gas, D> q("gas", grid);
  FaceField<Gas, D> const flux("flux", grid);
  assign(
      "start", grid, q, KOKKOS_LAMBDA(Index<D> I) {
        double const x = grid.centre(I)[0];
        if (grid.periodic[0]) return gas(1 + 0.2 * sin(2 * pi * x), 1, 1);
        return x < 0.5 ? gas(1, 0, 1) : gas(0.125, 0, 0.1);
      });
  auto const weno = KOKKOS_LAMBDA(Index<D> I, int j) { return weno_flux(q, Euler{}, 2.5, I, j); };
  auto const prepare = [&](double /*t*/) {
    fill_ghosts(grid, q, all_sides<D>(Condition::neumann));
    assign("flux", grid, flux, weno);
    exchange_ghosts(grid, flux, 1);
  };
  auto const rate = KOKKOS_LAMBDA(Index<D> I) { return -divergence(flux, I) / grid.spacing; };
  RungeKutta const method(grid, q);
  for (int n = 0; n < steps; ++n) method.step(0.2 * n / steps, 0.2 / steps, prepare, rate);
  return q;
}

Grid<D> tube(int n, bool periodic) {
  Index<D> const size = filled<D>(2) + (n - 2) * delta(0);
  return {.size = size, .spacing = 1.0 / n, .periodic = filled<D>(periodic), .ghosts = 3};
}

double wave_error(int n) {
  Grid<D> const grid = tube(n, true);
  auto const q = solve(grid, n * n / 10);
  return reduce_max(
      "error", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return abs(q(I)[D] - 1 - 0.2 * sin(2 * pi * (grid.centre(I)[0] - 0.2)));
      });
}

int main() {
  Runtime const runtime;
  double const order = std::log2(wave_error(40) / wave_error(80));
  Grid<D> const grid = tube(400, false);
  auto const sod = to_vector(grid.cells(), solve(grid, 500));
  if (Runtime::rank() != 0) return 0;
  // These two cells lie on the plateaus before and after the contact.
  std::printf("order = %.9g\ndensity_left = %.9g\ndensity_right = %.9g\n", order, sod[235][D],
              sod[307][D]);
  std::printf("pressure = %.9g\nspeed = %.9g\n", pressure(sod[307]), sod[307][0] / sod[307][D]);
}
