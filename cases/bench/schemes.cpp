// Times a step of two schemes that are written with the framework, in single precision. schemes.py
// times the same two in JAX. Usage: schemes [CELLS], with the cells along each axis.
#include <cstdio>

#include "../operators/weno.hpp"
#include "nuphar/core/stopwatch.hpp"

using namespace nuphar;
using Gas = Vec<float, 5>;

/// Gives the milliseconds of one step, after a few that are not timed.
template <class Step>
double milliseconds(Step const& step) {
  constexpr int steps = 20;
  for (int n = 0; n < 3; ++n) step();
  detail::fence();
  detail::Stopwatch const stopwatch;
  for (int n = 0; n < steps; ++n) step();
  detail::fence();
  return 1e3 * stopwatch.seconds() / steps;
}

/// The step of the example `maxwell`, which must read and write 18 numbers a cell.
void time_maxwell(int n) {
  Grid<3> const grid{.size = filled<3>(n), .spacing = 1.0 / n};
  EdgeField<float, 3> const E("E", grid);
  FaceField<float, 3> const B("B", grid);
  assign(
      "start", grid, E, KOKKOS_LAMBDA(Index<3> I, int k) {
        auto const x = grid.point(I, Place::edge(k));
        return (k == 0 ? 2 : -1) *
               product<3>([&](auto j) { return j == k ? cos(pi * x[j]) : sin(pi * x[j]); });
      });
  auto const faraday = KOKKOS_LAMBDA(Index<3> I, int j) {
    return B(I, j) - curl_on_face(E, I, j) / 2;
  };
  auto const ampere = KOKKOS_LAMBDA(Index<3> I, int k) { return E(I, k) + curl(B, I, k) / 2; };
  double const time = milliseconds([&] {
    fill_ghosts(grid, E, all_sides<3>(Condition::neumann), all_sides<3>(Condition::dirichlet));
    assign("Faraday", grid, B, faraday);
    fill_ghosts(grid, B, all_sides<3>(Condition::dirichlet), all_sides<3>(Condition::neumann));
    assign("Ampere", grid, E, ampere);
  });
  auto const cells = static_cast<double>(grid.cells().size());
  double const check = reduce(
      "check", grid.cells(), KOKKOS_LAMBDA(Index<3> I) { return square(B(I, 1)); });
  std::printf("maxwell_ms = %.3f\nmaxwell_check = %.5g\n", time, check / cells);
  std::printf("maxwell_share_of_copy = %.3f\n", 72e3 * cells / time / detail::copy_bandwidth());
}

struct Euler {
  KOKKOS_INLINE_FUNCTION Gas operator()(Gas const& q, int j) const {
    float const per_mass = 1 / q[3];
    float const pressure =
        0.4F * (q[4] - per_mass * sum<3>([&](auto k) { return square(q[k]); }) / 2);
    Gas flux = q[j] * per_mass * q;
    flux[j] += pressure;
    flux[4] += pressure * q[j] * per_mass;
    return flux;
  }
};

/// The step of the example `shock_tube`, in a periodic cube.
void time_weno(int n) {
  Grid<3> const grid{
      .size = filled<3>(n), .spacing = 1.0 / n, .periodic = filled<3>(true), .ghosts = 3};
  Field<Gas, 3> const q("gas", grid);
  FaceField<Gas, 3> const flux("flux", grid);
  assign(
      "start", grid, q, KOKKOS_LAMBDA(Index<3> I) {
        auto const density = float(1 + 0.2 * sin(2 * pi * dot(grid.centre(I), filled<3>(1))));
        return Gas{density, 0, 0, density, 2.5F + density / 2};
      });
  auto const face_flux = KOKKOS_LAMBDA(Index<3> I, int j) {
    return weno_flux(q, Euler{}, 2.5F, I, j);
  };
  auto const prepare = [&](double /*t*/) {
    exchange_ghosts(grid, q);
    assign("flux", grid, flux, face_flux);
    exchange_ghosts(grid, flux, 1);
  };
  auto const rate = KOKKOS_LAMBDA(Index<3> I) { return -n * divergence(flux, I); };
  RungeKutta const method(grid, q);
  double const time = milliseconds([&] { method.step(0, 0.1 / n, prepare, rate); });
  double const check = reduce(
      "check", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return q(I)[3] * cos(2 * pi * dot(grid.centre(I), filled<3>(1)));
      });
  std::printf("weno_ms = %.3f\nweno_check = %.5g\n", time,
              check / static_cast<double>(grid.cells().size()));
}

int main(int argc, char** argv) {
  Runtime const runtime;
  int const n = argc > 1 ? std::stoi(argv[1]) : 384;
  time_maxwell(n);
  time_weno(n);
}
