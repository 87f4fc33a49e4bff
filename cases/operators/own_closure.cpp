// A fluid whose viscosity falls with the rate of strain, by a power law, in an immersed pipe.
// Usage: own_closure [CELLS], with the cells along the radius on the coarser of two grids.
#include <cstdio>
#include <nuphar/simulation.hpp>

using namespace nuphar;
using Flow = FlowView<double, 3>;
constexpr double power = 0.7;

// The acceleration makes the stress on the wall 1. The viscosity is about the closure's largest.
constexpr char const* tube = R"toml(
parameters.n = 8
domain = { min = [-1.5, -1.5, 0], max = [1.5, 1.5, "1 / n"], spacing = "1 / n" }
fluid = { viscosity = 4, acceleration = [0, 0, 2] }
boundary.z = "periodic"
body = [{ name = "wall", shape = "sdf", distance = "1 - sqrt(x^2 + y^2)" }]
time.end = 1.5
)toml";

/// Gives the mean error in the speed, and the force on the wall over the force that drives the
/// flow.
Vec<double, 2> results_on(int n) {
  Case const from = Case::parse(tube, {"parameters.n=" + std::to_string(n)});
  Grid<3> const grid = from.grid<3>();
  auto const viscosity = KOKKOS_LAMBDA(Flow const& flow, Index<3> I) {
    auto const g = velocity_gradient(flow.u, I) / grid.spacing;
    auto const strain = g + transpose(g);
    double const rate = sqrt(trace(multiply(strain, strain)) / 2);
    return pow(max(rate, 0.005), power - 1);
  };
  auto const radius = KOKKOS_LAMBDA(Index<3> I) {
    return hypot(grid.centre(I)[0], grid.centre(I)[1]);
  };
  auto const exact = KOKKOS_LAMBDA(Index<3> I, int j) {
    return j == 2 ? max(1 - pow(radius(I), 1 + 1 / power), 0) / (1 + 1 / power) : 0;
  };
  Simulation<double, 3> flow(from, with_viscosity(viscosity), with_initial_velocity(exact));
  while (!flow.finished()) flow.step();

  // The smoothed wall reaches one cell into the fluid, so the speed is compared further in.
  auto const u = flow.view().u;
  auto const sums = reduce(
      "error", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return (radius(I) < 0.85 ? 1 : 0) * Vec<double, 2>{abs(u(I, 2) - exact(I, 2)), 1};
      });
  return {sums[0] / sums[1], flow.force("wall")[2] / (2 * pi * grid.extent()[2])};
}

int main(int argc, char** argv) {
  Runtime const runtime;
  int const n = argc > 1 ? std::stoi(argv[1]) : 8;
  auto const coarse = results_on(n);
  auto const fine = results_on(2 * n);
  if (Runtime::rank() != 0) return 0;
  std::printf("error = %g\norder = %g\n", fine[0], std::log2(coarse[0] / fine[0]));
  std::printf("force_ratio = %g\n", fine[1]);
}
