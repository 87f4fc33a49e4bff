// Turbulence, statistics and noise, and the symmetries of a flow that has them all.
#include <algorithm>

#include "nuphar/exec/device.hpp"
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const cube = R"toml(
domain = { min = [0, 0, 0], max = [8, 8, 8], spacing = 1 }
fluid.viscosity = 0
time = { end = 1, step = 1 }
)toml";

std::size_t const middle = 4 + 8 * (4 + 8 * 4);

TEST(Turbulence, FollowsTheVelocityOfEachStage) {
  Settings const shear{"boundary={ x = 'periodic', z = 'periodic' }",
                       "domain.min=[0, -4, 0]",
                       "domain.max=[8, 4, 8]",
                       "numerics.precision=double",
                       "initial.velocity=['0.01*y', 0, 0]",
                       "fluid.acceleration=['0.01*y', 0, 0]"};
  Trial trial(cube, shear + Settings{"turbulence={ model = 'smagorinsky', constant = 0.17 }"});
  auto const first = trial.field(Quantity::eddy_viscosity);
  EXPECT_NEAR(first[middle], 2.89e-4, 1e-12);
  EXPECT_NEAR(trial.run().field(Quantity::eddy_viscosity)[middle], 5.78e-4, 1e-9);
  // The layer at a slip side gains the stress on its inner face, which has four times the size in
  // the second stage. That face has 3/4 of the viscosity, since the ghosts halve the layer's shear.
  double const plain = Trial(cube, shear).run().field(Quantity::velocity)[0];
  EXPECT_NEAR((trial.field(Quantity::velocity)[0] - plain) / (0.75 * 2.89e-6), 2.5, 0.01);
}

TEST(Turbulence, ModelsHaveTheirExactValuesInLinearFlows) {
  auto const viscosity = [](char const* model, std::string const& flow) {
    std::string const side = "{ type = 'inflow', velocity = " + flow + " }";
    return Trial(cube, {fmt::format("boundary={{ x = {0}, y = {0}, z = {0} }}", side),
                        "initial.velocity=" + flow, "domain.max=[4, 4, 4]", "domain.spacing=0.5",
                        fmt::format("turbulence={{ model = '{}', constant = 0.3 }}", model)})
               .field(Quantity::eddy_viscosity)[middle] /
           0.25;
  };
  std::string const strain = "['x', 'y', '-2*z']";
  EXPECT_NEAR(viscosity("smagorinsky", strain), 0.09 * sqrt(12), 1e-5);
  EXPECT_NEAR(viscosity("wale", strain), 0.09 * pow(6, 1.5) / (pow(6, 2.5) + pow(6, 1.25)), 1e-5);
  EXPECT_NEAR(viscosity("vreman", strain), 0.3 * sqrt(9.0 / 6), 1e-5);
  for (char const* model : {"wale", "vreman"}) {
    EXPECT_NEAR(viscosity(model, "['y', 0, 0]"), 0, 1e-4) << model;
    EXPECT_EQ(viscosity(model, "[0, 0, 0]"), 0) << model;
  }
}

SLOW_TEST(Turbulence, TakesTheEnergyThatItReports) {
  for (std::string const model : {"smagorinsky", "wale", "vreman"}) {
    Trial trial(bundled_cases().text("taylor-green"),
                {"domain.cells=[16, 16, 16]", "numerics.convection=central", "time.cfl=0.3",
                 "turbulence.model=" + model});
    Diagnostics const before = trial.run(4).diagnostics();
    Diagnostics const after = trial.steps(1).diagnostics();
    double const rate = (before.kinetic_energy - after.kinetic_energy) / trial.clock().last_step();
    EXPECT_NEAR(2 * rate / (before.dissipation + after.dissipation), 1, 0.01) << model;
  }
}

std::string const sloshing = R"toml(
domain = { min = [0, 0], max = [1, 1], cells = [1, 1] }
boundary = { x = "periodic", y = "periodic" }
fluid = { viscosity = 0, acceleration = ["0.1*cos(t)", "-0.2*cos(t)"] }
initial.velocity = [1, 0]
statistics.start = "pi/3"
scalar = [{ name = "c", diffusivity = 0, source = "sin(t)" }]
time.end = "pi/3 + 2*pi"
)toml";

void expect_sloshing_means(Trial& trial, double slack) {
  auto const stress = trial.run().field(Quantity::reynolds_stress);
  EXPECT_LT(largest_difference(trial.field(Quantity::mean_velocity), {1, 0, 0}), slack);
  EXPECT_LT(largest_difference(stress, {0.005, 0.02, 0, -0.01, 0, 0}), slack / 10);
  EXPECT_NEAR(trial.field(Quantity::mean_scalar)[0], 1, 10 * slack);
}

TEST(Statistics, WeighUnevenStepsByTheirTime) {
  Trial trial(sloshing, {"time.cfl=0.03"});
  expect_sloshing_means(trial, 1e-4);
}

SLOW_TEST(Statistics, StayAccurateOverAMillionSteps) {
  if (backend_name() == std::string("cuda")) GTEST_SKIP() << "a million launches take minutes";
  Trial trial(sloshing, {"time.end=pi/3 + 8000*pi", "time.step=pi/126"});
  expect_sloshing_means(trial, 1e-4);
  EXPECT_GT(trial.clock().steps(), 1'000'000);
}

SLOW_TEST(Noise, FollowsItsSeedAndHasNoDivergence) {
  auto const field = [](int seed) {
    Trial trial(
        cube, {"domain.spacing=0.25", "boundary={ x = 'periodic', y = 'periodic', z = 'periodic' }",
               fmt::format("initial={{ noise = 0.3, seed = {} }}", seed)});
    // A uniform noise has a variance of a third of its square, and the projection leaves two
    // thirds.
    EXPECT_NEAR(trial.diagnostics().kinetic_energy, 0.09 / 3, 5e-4);
    EXPECT_LT(trial.diagnostics().max_divergence, 1e-5);
    return trial.field(Quantity::velocity);
  };
  EXPECT_EQ(field(7), field(7));
  EXPECT_GT(largest_difference(field(7), field(8)), 0.3);
}

SLOW_TEST(Outflow, LetsAVortexLeave) {
  Trial trial(R"toml(
    parameters.swirl = "3*exp(-8*(x^2 + y^2))"
    domain = { min = [-2, -2], max = [2, 2], spacing = "1/24" }
    fluid.viscosity = 1e-4
    boundary = { xmin = { type = "inflow", velocity = [0.3, 0] }, xmax = "outflow" }
    initial.velocity = ["0.3 - y*swirl", "x*swirl"]
    time.end = 20)toml");
  Diagnostics const first = trial.diagnostics();
  while (!trial.clock().finished())
    ASSERT_LT(trial.steps(1).diagnostics().outgoing_speed, 1.5 * first.outgoing_speed);
  EXPECT_LT(shown("energy left",
                  (trial.diagnostics().kinetic_energy - 0.045) / (first.kinetic_energy - 0.045)),
            0.02);
}

/// One case, with its stream along an axis, either way, and gravity along another.
std::vector<double> oriented_results(int along, int sign, int up) {
  auto const vector = [&](auto const& a, auto const& b, auto const& c) {
    std::array<std::string, 3> parts;
    parts[along] = fmt::format("'{}'", a);
    parts[up] = fmt::format("'{}'", b);
    parts[3 - along - up] = fmt::format("'{}'", c);
    return fmt::format("[{}]", fmt::join(parts, ", "));
  };
  auto const side = [](int axis, int high) { return Side{.axis = axis, .high = high}.name(); };
  Trial trial(fmt::format(R"toml(
    domain = {{ min = {}, max = {}, spacing = 1 }}
    fluid = {{ viscosity = 0.05, gravity = {} }}
    boundary = {{ {inlet} = {{ type = "inflow", velocity = {} }}, {} = "outflow", {} = "wall" }}
    body = [{{ name = "a", shape = "box", size = {}, position = {}, dynamics = {{ free = ["x", "y", "z", "rx", "ry", "rz"], density = 3 }} }}]
    scalar = [{{ name = "T", diffusivity = 0.1, bodies.a = 1, boundary.{inlet} = 0, expansion = 1 }}]
    turbulence.model = "vreman"
    numerics = {{ precision = "double", tolerance = 1e-11 }}
    time = {{ end = 3, step = 0.3 }})toml",
                          vector(-12, -9, -7), vector(12, 9, 7), vector(0, -0.05, 0),
                          vector(sign, 0, 0), side(along, int{sign > 0}), side(up, 0),
                          vector(5, 7, 4), vector(-3.3 * sign, 0.7, 0.4),
                          fmt::arg("inlet", side(along, int{sign < 0}))));
  Vec3 const force = trial.run().load().force;
  Diagnostics const& last = trial.diagnostics();
  return {sign * force[along],     force[up],      force[3 - along - up],
          norm(trial.pose().spin), last.fluxes[1], last.dissipation};
}

SLOW_TEST(Symmetry, TurningOrMirroringACaseDoesTheSameToItsResult) {
  auto const plain = oriented_results(0, 1, 1);
  for (auto const& [along, sign, up] : {std::tuple{0, -1, 1}, {1, 1, 2}, {2, -1, 1}, {1, -1, 0}}) {
    EXPECT_LT(shown("difference", largest_difference(oriented_results(along, sign, up), plain)),
              1e-3)
        << along << sign << up;
  }
}

}  // namespace
}  // namespace nuphar::detail
