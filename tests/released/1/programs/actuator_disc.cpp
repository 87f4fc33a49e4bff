// A wind turbine as a porous disc, added to a bundled case: a source term, a convection limiter, a
// derived field and a callback after each step.
#include <cstdio>
#include <nuphar/simulation.hpp>

using namespace nuphar;
using Flow = FlowView<float, 3>;

constexpr double thrust_coefficient = 1;  // Based on the speed through the disc.

/// The disc, of diameter 1 at x = 0, spread over a few cells. Its integral is its area.
KOKKOS_INLINE_FUNCTION float disc(Grid<3> const& grid, Index<3> const& I) {
  auto const x = vec<3>([&](auto j) { return float(grid.face(I, 0)[j]); });
  auto const h = float(grid.spacing);
  float const along = max(0, 1 - abs(x[0]) / (2 * h)) / (2 * h);
  return along * clamp((0.5F - sqrt(square(x[1]) + square(x[2]))) / h + 0.5F, 0, 1);
}

double speed_through_disc(Flow const& flow) {
  auto const sums = reduce(
      "disc speed", flow.grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return disc(flow.grid, I) * Vec<float, 2>{flow.u(I, 0), 1};
      });
  return sums[0] / sums[1];
}

int main() try {
  Runtime const runtime;
  auto const thrust = KOKKOS_LAMBDA(Flow const& flow, Index<3> I, int i) {
    return i == 0 ? -thrust_coefficient / 2 * square(flow.u(I, 0)) * disc(flow.grid, I) : 0;
  };
  auto const koren = KOKKOS_LAMBDA(float behind, float ahead) {
    float const size = min(min(abs(behind), abs(ahead)), abs(behind / 6 + ahead / 3));
    return behind * ahead > 0 ? copysign(size, ahead) : 0;
  };
  auto const total_pressure = KOKKOS_LAMBDA(Flow const& flow, Index<3> I) {
    return flow.pressure(I) + sum<3>([&](auto j) { return square(at_centre(flow.u, I, j)); }) / 2;
  };

  Case const wind =
      Case::load("sphere", {"title=Actuator disc", "body=[]", "parameters.n=12",
                            "parameters.Re=10000", "reference.length=1", "time.end=6"});
  Simulation<float, 3> turbine(wind, with_source(thrust), with_limiter(koren),
                               with_field("total_pressure", total_pressure));
  double travel = 0;
  double duration = 0;
  turbine.run({.out = "out/actuator_disc", .overwrite = true, .quiet = true}, [&] {
    if (turbine.time() < 4) return;
    travel += turbine.last_step() * speed_through_disc(turbine.view());
    duration += turbine.last_step();
  });
  std::printf("disc_speed = %.4f\n", travel / duration);
  std::printf("momentum_theory = %.4f\n", 4 / (4 + thrust_coefficient));
} catch (Error const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return static_cast<int>(error.kind());
}
