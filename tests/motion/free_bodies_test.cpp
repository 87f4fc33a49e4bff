// Bodies that the flow moves, against exact solutions and invariants.
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const pool = R"toml(
domain = { min = [-32, -32], max = [32, 32], spacing = 1 }
fluid = { viscosity = 0.1, gravity = [0, -0.01] }
boundary = { x = "wall", y = "wall" }
time.end = 400
)toml";

/// The fluid is too thin to matter here.
std::string const vacuum = R"toml(
domain = { min = [-12, -12, -12], max = [12, 12, 12], spacing = 1 }
fluid = { viscosity = 0, density = 1e-9 }
time = { end = 100, step = 0.5 }
)toml";

Settings const wide{"domain.min=[-256, -256]", "domain.max=[256, 256]",
                    "fluid={ viscosity = 0, gravity = [0, -0.001] }", "time.step=1"};

SLOW_TEST(FreeBodies, RiseAndSinkWithTheirAddedMass) {
  for (double const density : {2.0, 1.0, 0.5, 0.1, 0.001}) {
    Trial trial(pool,
                wide + Settings{body(fmt::format("shape = 'circle', radius = 16, dynamics = {{ "
                                                 "free = ['x', 'y', 'rz'], density = {} }}",
                                                 density))});
    double const exact = 0.001 * (1 - density) / (1 + density);
    for (int step = 0; step < 8; ++step) {
      EXPECT_NEAR(trial.steps(1).pose().acceleration[1], exact, 0.03 * abs(exact) + 1e-8)
          << density << " in step " << step;
    }
    shown("acceleration over exact", trial.pose().acceleration[1] / exact);
  }
}

TEST(FreeBodies, SinkOntoTheFloorOfASmallPool) {
  Trial trial(pool, {"domain={ min = [-10, -8], max = [10, 8], spacing = 1 }", "time.end=60",
                     "fluid.gravity=[0, -0.05]",
                     body("shape = 'circle', radius = 4, position = [0, -2], dynamics = { free = "
                          "['x', 'y', 'rz'], density = 3 }")});
  Pose const& pose = trial.run().pose();
  EXPECT_NEAR(shown("height", pose.position[1]), -4, 1);
  EXPECT_NEAR(pose.position[0], 0, 0.01);
  EXPECT_LT(norm(pose.velocity), 0.01);
}

SLOW_TEST(FreeBodies, ALightPlateIsStable) {
  Trial trial(pool, wide + Settings{body("shape = 'box', size = [64, 1], dynamics = { free = ['x', "
                                         "'y', 'rz'], density = 0.1 }")});
  // A strip carries the fluid in the circle around it, and a thick one a little more.
  for (int step = 0; step < 8; ++step) {
    EXPECT_NEAR(trial.steps(1).pose().acceleration[1] / (0.001 * 0.9 * 64 / (pi * 32 * 32)), 0.92,
                0.08);
  }
}

SLOW_TEST(FreeBodies, SwingOnASpringAndADamper) {
  Trial trial(vacuum, {body("shape = 'sphere', radius = 4, position = [1, 0, '0.02*t'], dynamics = "
                            "{ free = ['x', 'ry'], mass = 2, "
                            "inertia = [1, 3, 1], stiffness = { x = 0.02, ry = 0.012 }, damping.x "
                            "= 0.04, velocity = [0.3, 0, 0], "
                            "angular_velocity = [0, 0.1, 0] }")});
  double const damped = sqrt(0.01 - 1e-4);
  for (double const t : {20, 50, 100}) {
    EXPECT_NEAR(trial.run(t).pose().position[0],
                1 + 0.3 / damped * exp(-0.01 * t) * sin(damped * t), 0.01);
    EXPECT_NEAR(trial.pose().angles[1], 0.1 / sqrt(0.004) * sin(sqrt(0.004) * t), 0.002);
    EXPECT_DOUBLE_EQ(trial.pose().position[2], 0.02 * t);
  }
}

SLOW_TEST(FreeBodies, TumbleWithTheirMomentumAndEnergy) {
  Trial trial(vacuum, {body("shape = 'box', size = [4, 6, 8], rotation = [0.3, 1.4, 0], dynamics = "
                            "{ free = ['x', 'y', 'z', 'rx', 'ry', 'rz'], mass = 1, "
                            "inertia = [8, 6, 4, 0.5, 0, 1], centre_of_mass = [0.2, 0.3, 0], "
                            "angular_velocity = [0.02, 0.1, 0.03] }")});
  Mat3 const inertia = *trial.setup().bodies[0].dynamics->inertia;
  auto const momentum = [&](Pose const& p) {
    return p.to_domain(multiply(inertia, p.to_body(p.spin)));
  };
  auto const drift = [&](Pose const& p) { return p.velocity_at(p.to_domain({0.2, 0.3, 0})); };
  Pose const first = trial.pose();
  Pose const last = trial.run().pose();
  EXPECT_LT(norm(momentum(last) - momentum(first)), 1e-3 * norm(momentum(first)));
  EXPECT_NEAR(dot(momentum(last), last.spin) / dot(momentum(first), first.spin), 1, 1e-3);
  EXPECT_LT(norm(drift(last) - drift(first)), 1e-4);
  for (int j = 0; j < 3; ++j) EXPECT_LT(norm(axes_of(last.angles)[j] - last.axes[j]), 1e-9);
}

SLOW_TEST(FreeBodies, APendulumTurnsAboutItsOrigin) {
  Trial trial(pool, {"fluid.density=1e-9", "time.step=1",
                     body("shape = 'circle', radius = 8, map = ['x', 'y + 16'], rotation = 0.1, "
                          "dynamics = { free = ['rz'], density = 1 }")});
  double const frequency = sqrt(0.01 * 16 / (256 + 32));
  for (double const t : {70, 200})
    EXPECT_NEAR(trial.run(t).pose().angles[2], 0.1 * cos(frequency * t), 1e-3);
  EXPECT_EQ(norm(trial.pose().position), 0);
}

SLOW_TEST(FreeBodies, ACircleTurnsWithAShear) {
  Trial trial(
      pool,
      {"domain.min=[-64, -64]", "domain.max=[64, 64]", "fluid={ viscosity = 1 }",
       "initial.velocity=['1e-4*y', 0]", "time.end=200",
       "boundary={ x = 'periodic', y = { type = 'wall', velocity = ['1e-4*y', 0] } }",
       body("shape = 'circle', radius = 6, dynamics = { free = ['x', 'y', 'rz'], density = 1 }")});
  EXPECT_NEAR(trial.run().pose().spin[2] / -0.5e-4, 1, 0.02);
}

SLOW_TEST(FreeBodies, ComeToRestOnEachOtherAndOnTheSides) {
  auto const free = [](char const* name, char const* keys, double density) {
    return fmt::format(
        "{{ name = '{}', {}, dynamics = {{ free = ['x', 'y', 'rz'], density = {} }} }}", name, keys,
        density);
  };
  Trial trial(
      pool,
      {"time.end=1200", "domain.min=[-40, -32]", "domain.max=[40, 32]",
       fmt::format(
           "body=[{}, {}, {}, {}, {{ name = 'step', shape = 'box', size = [22, 20], position = "
           "[29, -32] }}]",
           free("low", "shape = 'circle', radius = 6, position = [-30, -10]", 2),
           free("high", "shape = 'circle', radius = 6, position = [-31, 5]", 8),
           free("brick", "shape = 'box', size = [16, 6], position = [28, 0], rotation = 0.4", 3),
           free("cork", "shape = 'box', size = [20, 4], position = [0, 20]", 0.05))});
  while (!trial.clock().finished()) {
    trial.step();
    ASSERT_GT(norm(trial.pose(0).position - trial.pose(1).position), 12);
    for (int n = 0; n < 2; ++n)
      ASSERT_GT(min(trial.pose(n).position[0] + 34, trial.pose(n).position[1] + 26), 0);
  }
  for (int n = 0; n < 2; ++n) EXPECT_NEAR(trial.pose(n).position[1], -25.5, 0.3);
  EXPECT_NEAR(trial.pose(2).position[1], -18.5, 0.3);
  EXPECT_NEAR(trial.pose(2).angles[2], 0, 0.02);
  EXPECT_NEAR(trial.pose(3).position[1], 29.5, 0.3);
  EXPECT_LT(norm(trial.pose(3).acceleration), 1e-5);
}

}  // namespace
}  // namespace nuphar::detail
