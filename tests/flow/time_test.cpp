#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

SLOW_TEST(Clock, KeepsTimeOverAMillionFixedSteps) {
  Clock clock({.end = 300'000, .step = 0.3});
  while (!clock.finished()) {
    clock.tick(0);
    ASSERT_NEAR(clock.last_step(), 0.3, 1e-9);
  }
  EXPECT_EQ(clock.steps(), 1'000'000);
  EXPECT_EQ(clock.time(), 300'000);
}

std::vector<double> snapshot_times(Timing const& timing, double longest, double shortest) {
  std::vector<double> times;
  for (Clock clock(timing); !clock.finished();) {
    std::int64_t const before = clock.intervals(timing.every);
    clock.tick(longest);
    EXPECT_GE(clock.last_step(), shortest);
    if (timing.step == 0) {
      EXPECT_LE(clock.last_step(), longest * (1 + 1e-9));
    }
    if (clock.intervals(timing.every) > before || clock.finished()) times.push_back(clock.time());
  }
  return times;
}

TEST(Clock, LandsOnSnapshotsWithoutSlivers) {
  auto const times = snapshot_times({.end = 100, .every = 1 / 3.0}, 0.3, 0.15);
  ASSERT_EQ(times.size(), 300);
  for (int n = 0; n < 300; ++n) EXPECT_NEAR(times[n], (n + 1) / 3.0, 1e-13);
  EXPECT_EQ(snapshot_times({.end = 1, .every = 0.3333333}, 0.3, 0.15).size(), 3);
}

TEST(Clock, AFixedStepTakesSnapshotsAtOrAfterTheirTimes) {
  EXPECT_LT(largest_difference(snapshot_times({.end = 3.1, .step = 0.3, .every = 1}, 0, 0.09),
                               {1.2, 2.1, 3.0, 3.1}),
            1e-12);
  EXPECT_EQ(snapshot_times({.end = 1, .step = 0.25, .every = 0.1}, 0, 0.25).size(), 4);
}

std::string const shaken = R"toml(
domain = { min = [-24, -24], max = [24, 24], spacing = 1 }
fluid.viscosity = 0.001
body = [{ name = "a", shape = "circle", radius = 6, position = [0, "4*(1 - cos(2*pi*t/50))"] }]
time.end = 100
)toml";

SLOW_TEST(Step, FromRestAllowsForWhatIsComing) {
  // Each would let an unwary first step span the run. The periods divide it, too.
  for (Settings const& settings : std::vector<Settings>{
           {},
           {"fluid.viscosity=0"},
           {"body.a.position=[0, 0]", "body.a.rotation=1 - cos(2*pi*t/50)"},
           {"body=[]", "boundary.ymax={ type = 'wall', velocity = [1, 0] }"},
           {"body=[]", "boundary.xmin={ type = 'inflow', velocity = ['sin(pi*t/50)^2', 0] }",
            "boundary.xmax=outflow"},
           {"body=[]", "boundary.x=periodic", "fluid.acceleration=['0.05*sin(2*pi*t/50)', 0]"}}) {
    Trial trial(shaken, settings);
    EXPECT_LT(trial.steps(1).time(), 8);
    while (!trial.clock().finished()) {
      ASSERT_LT(trial.steps(1).diagnostics().outgoing_speed * trial.clock().last_step(), 1.6)
          << fmt::format("{}", fmt::join(settings, " "));
    }
  }
}

SLOW_TEST(Step, FromRestSkipsNoPulseOrNozzle) {
  for (char const* cause : {"boundary.xmin.velocity=['exp(-(t - 40)^2)', 0]",
                            "body.a.position=['clamp(t - 30, 0, 1)', 0]",
                            "boundary.xmin.velocity=['if(abs(y - 3) < 1, min(t, 1), 0)', 0]"}) {
    Trial trial(shaken, {"body.a.position=[0, 0]", "boundary.xmax=outflow",
                         "boundary.xmin={ type = 'inflow', velocity = [0, 0] }", cause});
    EXPECT_LE(trial.steps(1).time(), 1.01) << cause;
    EXPECT_GT(trial.run().diagnostics().kinetic_energy, 1e-9) << cause;
  }
}

TEST(Step, SurvivesAJoltAtTheStart) {
  double const smooth = Trial(shaken, {"body.a.position=['0.1*t', 0]"}).run().load().force[0];
  EXPECT_NEAR(
      Trial(shaken, {"body.a.position=['0.1*max(t, 0)', 0]"}).run().load().force[0] / smooth, 1,
      0.1);
}

TEST(Step, AnEmptyBoxStaysAtRest) {
  for (char const* viscosity : {"fluid.viscosity=0", "fluid.viscosity=0.1"}) {
    Trial trial(shaken, {"body=[]", viscosity});
    EXPECT_EQ(trial.run().diagnostics().kinetic_energy, 0);
    EXPECT_EQ(trial.time(), 100);
  }
}

SLOW_TEST(Step, ALateClockGivesTheSameForces) {
  auto late = setup_of(shaken, {"time.step=0.4"});
  Trial first(late);
  late.time.start += 50e6;
  late.time.end += 50e6;
  Trial second(late);
  while (!first.clock().finished()) {
    ASSERT_LT(norm(first.steps(1).load().force - second.steps(1).load().force), 0.01)
        << first.time();
  }
  EXPECT_TRUE(second.clock().finished());
}

TEST(Step, IsStableWhereViscosityLimitsIt) {
  Trial trial(R"toml(
    domain = { min = [0, 0, 0], max = [6, 5, 4], spacing = 1 }
    fluid.viscosity = 1
    boundary = { x = "wall", y = "wall", z = "wall" }
    initial.velocity = ["0.001*sin(99*x*y + 7*z)", "0.001*sin(77*y*z + x)", "0.001*sin(55*x*z + y)"]
    time.end = 1000)toml");
  double const energy = trial.diagnostics().kinetic_energy;
  EXPECT_LT(trial.steps(200).diagnostics().kinetic_energy, 1e-6 * energy);
}

}  // namespace
}  // namespace nuphar::detail
