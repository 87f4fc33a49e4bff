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

/// The fields of the example `maxwell`, at its start.
struct Cavity {
  Grid<3> grid;
  EdgeField<float, 3> E{"E", grid};
  FaceField<float, 3> B{"B", grid};
};

Cavity standing_wave(int n) {
  Grid<3> const grid{.size = filled<3>(n), .spacing = 1.0 / n, .ghosts = 1};
  Cavity cavity{grid};
  assign(
      "start", grid, cavity.E, KOKKOS_LAMBDA(Index<3> I, int k) {
        auto const x = grid.point(I, Place::edge(k));
        return (k == 0 ? 2 : -1) *
               product<3>([&](auto j) { return j == k ? cos(pi * x[j]) : sin(pi * x[j]); });
      });
  return cavity;
}

/// The example's step. Its two loops must read and write 18 numbers a cell.
void step_in_place(Cavity const& now) {
  auto const E = now.E;
  auto const B = now.B;
  assign(
      "Faraday", now.grid, B,
      KOKKOS_LAMBDA(Index<3> I, int j) { return B(I, j) - curl_on_face(E, I, j) / 2; });
  exchange_ghosts(now.grid, B);
  assign(
      "Ampere", now.grid, E,
      KOKKOS_LAMBDA(Index<3> I, int k) { return E(I, k) + curl(B, I, k) / 2; });
  fill_ghosts(now.grid, E, all_sides<3>(Condition::neumann), all_sides<3>(Condition::dirichlet));
}

/// The same step as one loop, which must read and write only 12 numbers a cell. It takes the curl
/// of a formula for the new B, and leaves the values on the conducting sides at zero.
void step_fused(Cavity const& now, Cavity const& next) {
  for_each(
      "Yee", now.grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        auto const new_B = [&](Index<3> J, int j) {
          return now.B(J, j) - curl_on_face(now.E, J, j) / 2;
        };
        auto const B = vec<3>([&](auto j) { return new_B(I, j); });
        auto const E = vec<3>([&](auto k) {
          bool const is_inside = min(I[(k + 1) % 3], I[(k + 2) % 3]) > 0;
          return float(is_inside) * (now.E(I, k) + curl(new_B, I, k) / 2);
        });
        next.B.set(I, B);
        next.E.set(I, E);
      });
  exchange_ghosts(next.grid, next.B);
  exchange_ghosts(next.grid, next.E);
}

void report(char const* name, double time, int numbers, Cavity const& cavity) {
  auto const cells = static_cast<double>(cavity.grid.cells().size());
  double const check = reduce(
      "check", cavity.grid.cells(), KOKKOS_LAMBDA(Index<3> I) { return square(cavity.B(I, 1)); });
  std::printf("%s_ms = %.3f\n%s_check = %.5g\n", name, time, name, check / cells);
  std::printf("%s_share_of_copy = %.3f\n", name,
              4e3 * numbers * cells / time / detail::copy_bandwidth());
}

void time_maxwell(int n) {
  Cavity now = standing_wave(n);
  report("maxwell", milliseconds([&] { step_in_place(now); }), 18, now);
  now = standing_wave(n);
  Cavity next{now.grid};
  double const time = milliseconds([&] {
    step_fused(now, next);
    std::swap(now, next);
  });
  report("maxwell_fused", time, 12, now);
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
  try {
    Runtime const runtime;
    int const n = argc > 1 ? std::stoi(argv[1]) : 384;
    time_maxwell(n);
    time_weno(n);
  } catch (std::exception const& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
