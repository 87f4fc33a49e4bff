// Flows with bodies, against exact solutions and invariants.
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const tank = R"toml(
domain = { min = [-32, -32], max = [32, 32], spacing = 1 }
fluid.viscosity = 0.1
boundary = { x = "wall", y = "wall" }
time.end = 20
)toml";

TEST(Bodies, FeelBuoyancyInFluidThatStaysAtRest) {
  for (char const* keys :
       {"shape = 'box', size = [20, 20]", "shape = 'box', size = [20, 20], rotation = 0.5",
        "shape = 'circle', radius = '20/sqrt(pi)', position = [3.3, 0.4]"}) {
    Trial trial(tank, {body(keys), "fluid.acceleration=[0, -0.01]", "fluid.density=2"});
    EXPECT_NEAR(trial.load().force[1], 8, 0.03) << keys;
    EXPECT_NEAR(trial.run().load().force[1], 8, 0.03) << keys;
    EXPECT_NEAR(trial.load().pressure_force[1], trial.load().force[1], 1e-3) << keys;
    EXPECT_LT(trial.diagnostics().outgoing_speed, 1e-5) << keys;
  }
}

TEST(Bodies, ThatAreStillTakeLessMemoryForTheSameLoads) {
  auto const pair_at = [](std::string const& x) {
    return Settings{
        "boundary={ xmin = { type = 'inflow', velocity = [1, 0] }, xmax = 'outflow' }",
        "time.step=0.25",
        "time.end=3",
        "numerics.precision=double",
        "numerics.tolerance=1e-12",
        "body=[{ name = 'a', shape = 'circle', radius = 11, position = [" + x +
            ", 3.3] }, { name = 'b', shape = 'box', size = [19, 30], position = [9, -8] }]"};
  };
  Trial still(tank, pair_at("-4"));
  double const bytes = still.bytes_per_cell();
  Trial moving(tank, pair_at("'-4 + 1e-30*t'"));
  still.run();
  moving.run();
  for (int n = 0; n < 2; ++n) {
    EXPECT_LT(norm(still.load(n).force - moving.load(n).force), 1e-8 * norm(still.load(n).force));
    EXPECT_NEAR(still.load(n).moment[2] / moving.load(n).moment[2], 1, 1e-8);
  }
  EXPECT_LT(bytes, 0.8 * moving.bytes_per_cell());
}

TEST(Bodies, GiveEachFaceInsideThemItsOwnVelocity) {
  Vec3 const spin{0.01, -0.02, 0.015};
  Vec3 const centre{0.3, -0.2, 0.6};
  Trial trial(tank, {"domain={ min = [-14, -14, -14], max = [14, 14, 14], spacing = 1 }",
                     "numerics.precision=double",
                     body("shape = 'sphere', radius = 9, position = [0.3, -0.2, 0.6], "
                          "angular_velocity = [0.01, -0.02, 0.015]")});
  auto const velocity = trial.steps(1).field(Quantity::velocity);
  Grid<3> const& grid = trial.setup().grid;
  double largest = 0;
  for (std::int64_t n = 0; n < grid.cells().size(); ++n) {
    Vec3 const arm = grid.centre(grid.cells().cell(n)) - centre;
    Vec3 const found = vec<3>([&](auto j) { return velocity[3 * n + j]; });
    if (norm(arm) < 7) largest = max(largest, norm(found - cross(spin, arm)));
  }
  EXPECT_LT(largest, 1e-9);
}

SLOW_TEST(Bodies, CarryTheirAddedMassFromTheFirstStep) {
  Settings const wide{"domain.min=[-256, -256]", "domain.max=[256, 256]", "fluid.viscosity=0",
                      "time.step=1"};
  Trial moved(tank,
              wide + Settings{body("shape = 'circle', radius = 16, position = ['0.0005*t^2', 0]")});
  Trial gust(tank, wide + Settings{body("shape = 'circle', radius = 16"), "boundary.xmax=outflow",
                                   "boundary.xmin={ type = 'inflow', velocity = ['0.001*t', 0] }"});
  for (int step = 0; step < 4; ++step) {
    EXPECT_NEAR(moved.load().force[0] / -0.804, 1, 0.04) << step;
    EXPECT_NEAR(gust.load().force[0] / 1.608, 1, 0.04) << step;
    moved.step();
    gust.step();
  }
}

SLOW_TEST(Bodies, FeelTheTorqueOfFlowBetweenCylinders) {
  Trial trial(tank, {"fluid.viscosity=1", "time.end=250",
                     "body=[{ name = 'a', shape = 'circle', radius = 14, rotation = '0.001*t' }, "
                     "{ name = 'b', shape = 'circle', radius = 28, invert = true }]"});
  double const torque = 4 * pi * 0.001 * square(14.0) / (1 - 0.25);
  EXPECT_NEAR(trial.run().load(0).moment[2] / -torque, 1, 0.01);
  EXPECT_NEAR(trial.load(1).moment[2] / torque, 1, 0.01);
}

SLOW_TEST(Bodies, ADrumThatTurnsWithItsFluidFeelsNoTorqueFromTheSides) {
  // The motion jumps at a periodic side, so there the wall must be five cells thick.
  std::pair<char const*, int> const cases[]{{"boundary={}", 30},
                                            {"boundary.x=wall", 30},
                                            {"boundary={ x = 'periodic', y = 'periodic' }", 26}};
  for (auto const& [sides, radius] : cases) {
    Trial trial(
        tank, {sides, "initial.velocity=['-0.01*y', '0.01*x']",
               body(fmt::format("shape = 'circle', radius = {}, invert = true, rotation = '0.01*t'",
                                radius))});
    // Stopping the drum would take a torque of hundreds.
    EXPECT_NEAR(trial.run().load().moment[2], 0, 0.1) << sides;
  }
}

SLOW_TEST(Bodies, HaveNoWallWhereTheyEndFlush) {
  auto const energy = [](std::string const& keys, int length, Settings const& sides) {
    return Trial(tank, sides + Settings{body(fmt::format("shape = 'box', size = [{}, 30], {}",
                                                         length, keys))})
        .run()
        .diagnostics()
        .kinetic_energy;
  };
  Settings const periodic{"boundary.x=periodic", "fluid.acceleration=[0.01, 0]"};
  Settings const open{"boundary.xmin={ type = 'inflow', velocity = [1, 0] }",
                      "boundary.xmax=outflow"};
  for (auto const& [keys, sides] : {std::pair{"invert = true", open},
                                    {"invert = true", periodic},
                                    {"position = ['0.3*t', 0]", periodic}}) {
    EXPECT_NEAR(energy(keys, 64, sides) / energy(keys, 200, sides), 1, 1e-4) << keys << sides[0];
  }
}

SLOW_TEST(Bodies, AnInvertedCylinderIsAPipe) {
  Trial trial(R"toml(
    domain = { min = [0, -16, -16], max = [2, 16, 16], spacing = 1 }
    fluid = { viscosity = 1, acceleration = [0.001, 0, 0] }
    boundary.x = "periodic"
    body = [{ name = "pipe", shape = "cylinder", radius = 14, axis = "x", invert = true }]
    time.end = 300)toml");
  EXPECT_NEAR(trial.run().at({1, 0.5, 0.5}).velocity[0] / (0.001 * (14 * 14 - 0.5) / 4), 1, 0.01);
  EXPECT_NEAR(trial.load().force[0] / (0.001 * 2 * pi * 14 * 14), 1, 0.005);
}

/// The same flow in two frames: a fixed body in a stream, and one towed through still fluid.
double towed_over_fixed(Settings const& settings, std::string const& stream,
                        std::string const& path) {
  std::string const text = R"toml(
    fluid.viscosity = 0.01
    boundary.x = "periodic"
    body = [{ name = "a", shape = "sphere", radius = 0.5 }]
    time.end = 4)toml";
  double const fixed =
      Trial(text, settings + Settings{"initial.velocity=" + stream}).mean_force(2)[0];
  return Trial(text, settings + Settings{"body.a.position=" + path}).mean_force(2)[0] / fixed;
}

SLOW_TEST(Bodies, ATowedCylinderHasTheDragOfAFixedOne) {
  double const ratio = towed_over_fixed(
      {"domain={ min = [-4, -3], max = [8, 3], spacing = '1/24' }"}, "[1, 0]", "['-t', 0]");
  EXPECT_NEAR(shown("towed over fixed", ratio), 1, 0.01);
}

SLOW_TEST(Bodies, ATowedSphereHasTheDragOfAFixedOne) {
  double const ratio =
      towed_over_fixed({"domain={ min = [-2, -1.5, -1.5], max = [5, 1.5, 1.5], spacing = '1/16' }"},
                       "[1, 0, 0]", "['-t', 0, 0]");
  EXPECT_NEAR(shown("towed over fixed", ratio), 1, 0.01);
}

/// What crossing cells adds to the drag of a towed body: the rms about a running mean over two
/// cells of travel, as a share of the mean drag.
double noise(std::string const& shape, int reynolds) {
  Trial trial(
      R"toml(
    domain = { min = [-7, -3], max = [3, 3], spacing = "1/24" }
    boundary.x = "periodic"
    time = { end = 4, step = "1/(24*3.5)" })toml",
      {fmt::format("fluid.viscosity=1/{}", reynolds), body(shape + ", position = ['-t', 0]")});
  std::vector<double> drag;
  for (trial.run(2); !trial.clock().finished();) drag.push_back(trial.steps(1).load().force[0]);
  Vec<double, 2> squares{};
  for (std::size_t n = 3; n + 3 < drag.size(); ++n) {
    double const smooth = sum<7>([&](auto k) { return drag[n + k - 3]; }) / 7;
    squares += Vec<double, 2>{square(drag[n] - smooth), square(smooth)};
  }
  return shown(fmt::format("{} at Re {}", shape, reynolds), sqrt(squares[0] / squares[1]));
}

SLOW_TEST(Bodies, CrossCellsSmoothly) {
  EXPECT_LT(noise("shape = 'circle', radius = 0.5", 100), 0.005);
  EXPECT_LT(noise("shape = 'circle', radius = 0.5", 1000), 0.03);
  EXPECT_LT(noise("shape = 'box', size = [1, 1]", 100), 0.03);
  EXPECT_LT(noise("shape = 'box', size = [1, 1]", 1000), 0.08);
}

TEST(Bodies, CountAsZeroInTheMeans) {
  Trial trial(tank, {"boundary={ x = 'periodic' }", "initial.velocity=[0.5, 0]",
                     body("shape = 'circle', radius = 16, position = ['0.5*t', 0]")});
  double const fluid = 1 - pi / 16;
  EXPECT_NEAR(trial.run().diagnostics().mean_velocity[0], 0.5 * fluid, 1e-3);
  EXPECT_NEAR(trial.diagnostics().kinetic_energy, 0.125 * fluid, 1e-3);
  EXPECT_LT(norm(trial.load().force), 1e-3);
}

std::string const stream = R"toml(
parameters = { n = 1, nx = "192*n", ny = "128*n" }
domain = { min = [0, 0], max = ["nx", "ny"], spacing = 1 }
fluid.viscosity = "0.1*n"
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
body = [{ name = "a", shape = "circle", radius = "ny/8", position = ["nx/3", "ny/2"] }]
time.end = 1000
)toml";

SLOW_TEST(Pressure, ToleranceIsPerCellOnAnyGrid) {
  for (char const* size : {"parameters.n=1", "parameters.n=8"}) {
    Trial trial(stream, {size, "numerics.tolerance=1e-5", "reference.velocity=1"});
    double largest = 0;
    for (int step = 0; step < 8; ++step)
      largest = max(largest, trial.steps(1).diagnostics().rms_divergence);
    EXPECT_LT(largest, 1.02e-5) << size;
    EXPECT_GT(largest, 1e-6) << size;
  }
}

SLOW_TEST(Pressure, OddCountsCostLittleMore) {
  double const even = Trial(stream, {"parameters.nx=96", "parameters.ny=64"}).cycles(50);
  EXPECT_LE(Trial(stream, {"parameters.nx=97", "parameters.ny=61"}).cycles(50), 2 * even);
}

SLOW_TEST(Pressure, KeepsAMeanOfZeroInAClosedBox) {
  Trial trial(tank, {body("shape = 'box', size = [30, 4], rotation = '0.5*sin(2*pi*t/50)'"),
                     "time.end=1000"});
  for (int cycle = 1; cycle <= 20; ++cycle) {
    double total = 0;
    double size = 0;
    for (double const p : trial.run(50 * cycle - 10).field(Quantity::pressure)) {
      total += p;
      size += abs(p);
    }
    EXPECT_LT(abs(total), 1e-5 * size) << cycle;
  }
}

SLOW_TEST(Bodies, StayFiniteAtKinks) {
  std::string const circle = "shape = 'circle', radius = 8";
  auto const pair = [&](char const* a, char const* b) {
    return body(
        fmt::format("{0}, position = {1} }}, {{ name = 'b', {0}, position = {2}", circle, a, b));
  };
  for (std::string const& bodies :
       {body("shape = 'box', size = [20, 10], position = [60, 64]"),
        body("shape = 'box', size = [21, 11], position = [60, 64]"),
        body("shape = 'box', size = [2, 2], position = [60, 64.5]"),
        body("shape = 'circle', radius = 0.7, position = [60, 64.5]"),
        body(circle + ", position = [60.5, 64.5]"),
        body("shape = 'sdf', distance = 'sqrt((x - 60)^2 + (y - 64.5)^2) - 0.7'"),
        body("shape = 'sdf', distance = 'max(abs(x - 60), abs(y - 64)) - 8'"),
        pair("[60, 56]", "[60, 72]"), pair("[60, 64]", "[60, 64]")}) {
    Trial trial(stream, {bodies});
    double const drag = trial.steps(10).load().force[0];
    EXPECT_TRUE(drag > 0 && drag < 1000) << bodies;
    EXPECT_TRUE(std::isfinite(norm(trial.load().moment))) << bodies;
    EXPECT_LT(trial.diagnostics().max_divergence, 1e-3) << bodies;
  }
}

SLOW_TEST(Bodies, MayCutAnOpenSide) {
  // Through the outlet and the inlet, and then flush with them and with the floor.
  std::pair<char const*, double> const cases[]{{"size = [40, 20], position = [200, 25]", 50},
                                               {"size = [40, 20], position = [0, 25]", 30},
                                               {"size = [40, 20], position = [180, 10]", 50},
                                               {"size = [40, 20], position = [20, 10]", 30}};
  for (auto const& [keys, flux] : cases) {
    Trial trial(stream, {"parameters.nx=200", "parameters.ny=50",
                         body(std::string("shape = 'box', ") + keys)});
    auto const u = trial.steps(100).field(Quantity::velocity);
    for (std::size_t i = 0; i < 200; ++i) {
      double total = 0;
      for (std::size_t j = 0; j < 50; ++j) total += u[3 * (200 * j + i)];
      ASSERT_NEAR(total, flux, 0.01) << keys << " at " << i;
    }
  }
}

SLOW_TEST(Bodies, GiveTheSameForceAsAShapeAndAsAFormula) {
  double const shape = Trial(stream).steps(20).load().force[0];
  Trial formula(stream, {body("shape = 'sdf', distance = '(x - 64)^2 + (y - 64)^2 - 256'")});
  EXPECT_NEAR(formula.steps(20).load().force[0] / shape, 1, 0.005);
}

SLOW_TEST(Precision, SingleFollowsDouble) {
  Settings const settings{"body.a.position=['64', '64 + 8*sin(t/10)']", "time.step=0.2"};
  Trial single(stream, settings);
  Trial twice(stream, settings + Settings{"numerics.precision=double"});
  EXPECT_LT(largest_difference(single.steps(50).field(Quantity::velocity),
                               twice.steps(50).field(Quantity::velocity)),
            1e-3);
}

}  // namespace
}  // namespace nuphar::detail
