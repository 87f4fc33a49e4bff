// Derivatives through the whole solver: one run on dual numbers gives the force on a spinning
// cylinder, and how that changes with the spin rate and the radius.
#include <cstdio>
#include <nuphar/simulation.hpp>

using namespace nuphar;

// A step that adapts would differ between the runs of a finite difference, so this one is fixed.
// The central scheme has no limiter, whose kinks would make the force rough in the parameters.
constexpr char const* stream = R"toml(
domain = { min = [-3, -3], max = [6, 3], spacing = "1/16" }
fluid.viscosity = 0.025
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
time = { end = 3, step = 0.01 }
numerics.convection = "central"
)toml";

template <class T>
Vec<T, 3> force_on_cylinder(T const& spin, T const& radius) {
  auto const circle = KOKKOS_LAMBDA(Vec<T, 2> x) { return norm(x) - radius; };
  auto const spinning = [spin](double t) {
    return Motion<T>{.rotation = {0, 0, spin * t}, .rotation_rate = {0, 0, spin}};
  };
  Simulation<T, 2> flow(Case::parse(stream), with_shape("cylinder", circle),
                        with_motion("cylinder", spinning));
  while (!flow.finished()) flow.step();
  return flow.force("cylinder");
}

int main() {
  Runtime const runtime;
  using Number = Dual<double, 2>;
  Vec<double, 2> const at{2, 0.5};
  auto const force = force_on_cylinder(Number::variable(at[0], 0), Number::variable(at[1], 1));
  std::printf("drag = %.6f\nlift = %.6f\n", force[0].value, force[1].value);

  double worst = 0;
  for (int k = 0; k < 2; ++k) {
    Vec<double, 2> step{};
    step[k] = 1e-4;
    auto const at_point = [](Vec<double, 2> const& p) { return force_on_cylinder(p[0], p[1]); };
    auto const difference = (at_point(at + step) - at_point(at - step)) / (2 * step[k]);
    for (int j = 0; j < 2; ++j) {
      std::string const name =
          std::string(j == 0 ? "drag" : "lift") + (k == 0 ? "_by_spin" : "_by_radius");
      std::printf("%s = %.6f\n", name.c_str(), force[j].slope[k]);
      std::printf("%s_differences = %.6f\n", name.c_str(), difference[j]);
      worst = max(worst, abs(force[j].slope[k] / difference[j] - 1));
    }
  }
  std::printf("largest_relative_gap = %.2g\n", worst);
}
