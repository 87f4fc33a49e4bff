// Against published results.
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

// Botella and Peyret, Computers & Fluids 27 (1998) 421, mirrored to a lid that moves along +x.
SLOW_TEST(Published, CavityAtRe1000) {
  double const u[][2]{{0.0547, -0.1813}, {0.0625, -0.2023}, {0.0703, -0.2229}, {0.1016, -0.3005},
                      {0.1719, -0.3886}, {0.2813, -0.2804}, {0.4531, -0.1082}, {0.5, -0.0621},
                      {0.6172, 0.0570},  {0.7344, 0.1887},  {0.8516, 0.3372},  {0.9531, 0.4723},
                      {0.9609, 0.5169},  {0.9688, 0.5808},  {0.9766, 0.6644}};
  double const v[][2]{{0.0625, 0.2807},  {0.0703, 0.2963},  {0.0781, 0.3099},  {0.0938, 0.3330},
                      {0.1563, 0.3769},  {0.2266, 0.3340},  {0.2344, 0.3254},  {0.5, 0.0258},
                      {0.8047, -0.3202}, {0.8594, -0.4265}, {0.9063, -0.5264}, {0.9453, -0.4104},
                      {0.9531, -0.3553}, {0.9609, -0.2937}, {0.9688, -0.2279}};
  Trial trial(bundled_cases().text("cavity"));
  trial.run();
  double error = 0;
  for (auto const& [y, value] : u)
    error = max(error, abs(trial.at({0.5, y, 0}).velocity[0] - value));
  for (auto const& [x, value] : v)
    error = max(error, abs(trial.at({x, 0.5, 0}).velocity[1] - value));
  EXPECT_LT(shown("largest error", error), 0.02);
}

// Kinetic energy from WaterLily 1.8 on the same grid.
SLOW_TEST(Published, TaylorGreenAtRe1600) {
  Trial trial(bundled_cases().text("taylor-green"));
  double t = 0;
  for (double const energy : {0.125, 0.12389, 0.12125, 0.11169, 0.09471, 0.07222}) {
    double const ours = trial.run(t).diagnostics().kinetic_energy;
    EXPECT_NEAR(shown(fmt::format("energy at {}", t), ours) / energy, 1, 0.02);
    t += 2;
  }
}

// Case 2D-1 of Schäfer and Turek (1996), with the drag of Nabh (1998).
constexpr double channel_drag = 5.57954;

double drag_in_channel(Settings const& settings) {
  Trial trial(R"toml(
    domain = { min = [0, 0], max = [2.2, 0.41], cells = [440, 82] }
    fluid.viscosity = 0.001
    boundary.xmin = { type = "inflow", velocity = ["1.2*y*(0.41 - y)/0.41^2", 0] }
    boundary.xmax = "outflow"
    boundary.y = "wall"
    body = [{ name = "a", shape = "circle", radius = 0.05, position = [0.2, 0.2] }]
    time.end = 8)toml",
              settings);
  return 2 * trial.run().load().force[0] / (square(0.2) * 0.1);
}

SLOW_TEST(Published, CylinderInAChannelInDouble) {
  EXPECT_NEAR(shown("Cd", drag_in_channel({"numerics.precision=double"})) / channel_drag, 1, 0.006);
}

SLOW_TEST(Published, CylinderInAChannelInSingleAtAnyStep) {
  double const drag = shown("Cd", drag_in_channel({}));
  EXPECT_NEAR(drag / channel_drag, 1, 0.006);
  EXPECT_NEAR(shown("Cd at a quarter of the step", drag_in_channel({"time.cfl=0.25"})) / drag, 1,
              1e-4);
}

// The first Fourier mode of the force, in the form of Morison's equation (Dütsch and others, 1998).
// Published drag coefficients range from 2.09 to 2.18. A narrower domain would raise the drag.
SLOW_TEST(Published, OscillatingCylinder) {
  Trial trial(R"toml(
    domain = { min = [-8, -8], max = [8, 8], spacing = "1/24" }
    fluid.viscosity = 0.01
    body = [{ name = "a", shape = "circle", radius = 0.5, position = ["-2.5/pi*sin(0.4*pi*t)", 0] }]
    time.end = 15
    output.every = 5)toml");
  Vec<double, 2> mode{};
  for (trial.run(10); !trial.clock().finished();) {
    double const dt = trial.steps(1).clock().last_step();
    double const phase = 0.4 * pi * (trial.time() - dt / 2);
    mode += 0.4 * dt * trial.load().force[0] * Vec<double, 2>{cos(phase), sin(phase)};
  }
  EXPECT_NEAR(shown("cd", mode[0] * 3 * pi / 4), 2.135, 0.045);
  EXPECT_NEAR(shown("ci", -mode[1] / (0.1 * pi * pi)) / 1.45, 1, 0.05);
}

}  // namespace
}  // namespace nuphar::detail
