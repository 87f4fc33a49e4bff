// Flows on refined grids, against exact solutions and against uniform grids.
#include <regex>

#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

/// Calls visit(x, values, volume) for each cell that no finer box covers.
void each_exposed_cell(Trial& trial, Item item, auto const& visit) {
  Patches const& patches = trial.flow().patches();
  for (int n = 0; n < std::ssize(patches); ++n) {
    Grid<3> const& grid = patches[n].grid;
    for (Region<3> const& cells : patches[n].exposed()) {
      auto const values = trial.flow().sample(item, cells, n);
      for (std::int64_t k = 0; k < cells.size(); ++k) {
        visit(grid.centre(cells.cell(k)), &values[k * item.components()],
              pow(grid.spacing, patches[n].dimensions));
      }
    }
  }
}

double total_of(Trial& trial, Item item) {
  double total = 0;
  each_exposed_cell(trial, item, [&](Vec3 const& /*x*/, double const* c, double volume) {
    total += *c * volume;
  });
  return total;
}

constexpr char const* drifting_vortices = R"toml(
parameters = { N = 32, nu = 0.01 }
domain = { min = [0, 0], max = ["2*pi", "2*pi"], spacing = "2*pi/N" }
fluid.viscosity = "nu"
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["1 + sin(x)*cos(y)", "0.5 - cos(x)*sin(y)"]
numerics = { precision = "double", tolerance = 1e-13 }
refine = [{ min = ["pi/2", "pi/2"], max = ["3*pi/2", "5*pi/4"], level = 1 }]
scalar = [{ name = "c", diffusivity = "nu", initial = "1 + sin(x)*sin(y)" }]
time.end = 2
)toml";

/// Gives the rms errors of the velocity and of the scalar, which is the vortices' stream function.
Vec<double, 2> drift_errors(int cells, std::string const& scheme) {
  Trial trial(drifting_vortices,
              {fmt::format("parameters.N={}", cells), "numerics.convection=" + scheme});
  double const before = total_of(trial, {Quantity::scalar, 0});
  double const t = trial.run().time();
  EXPECT_NEAR(total_of(trial, {Quantity::scalar, 0}) / before, 1, 1e-13);
  EXPECT_LT(trial.diagnostics().max_divergence, 1e-11);
  double const decay = exp(-0.02 * t);
  Vec<double, 2> squares{};
  each_exposed_cell(trial, Quantity::velocity, [&](Vec3 const& x, double const* u, double volume) {
    squares[0] += volume * (square(u[0] - 1 - decay * sin(x[0] - t) * cos(x[1] - t / 2)) +
                            square(u[1] - 0.5 + decay * cos(x[0] - t) * sin(x[1] - t / 2)));
  });
  each_exposed_cell(
      trial, {Quantity::scalar, 0}, [&](Vec3 const& x, double const* c, double volume) {
        squares[1] += volume * square(*c - 1 - decay * sin(x[0] - t) * sin(x[1] - t / 2));
      });
  return {sqrt(squares[0]) / (2 * pi), sqrt(squares[1]) / (2 * pi)};
}

SLOW_TEST(Refinement, IsSecondOrderAndConservesWithEachScheme) {
  for (std::string const scheme : {"quick", "van-leer", "central"}) {
    auto const coarse = drift_errors(32, scheme);
    auto const fine = drift_errors(64, scheme);
    EXPECT_GT(shown("order, " + scheme, std::log2(coarse[0] / fine[0])), 1.9);
    EXPECT_GT(shown("order of the scalar", std::log2(coarse[1] / fine[1])), 1.8);
    EXPECT_LT(shown("error", fine[0]), 0.005);
  }
}

TEST(Refinement, WeighsEachPlaceOnceInTheMeans) {
  Trial const trial(drifting_vortices, {"refine=[{ min = [5, 1], max = [6, 2], level = 3 }]"});
  EXPECT_NEAR(trial.diagnostics().kinetic_energy, 0.875, 0.002);
  EXPECT_NEAR(trial.diagnostics().mean_velocity[0], 1, 1e-3);
  EXPECT_NEAR(trial.diagnostics().dissipation, 0.01, 1e-4);
}

SLOW_TEST(Refinement, KeepsCentralFluxesStableWithoutViscosity) {
  Trial trial(drifting_vortices, {"parameters.nu=0", "numerics={ convection = 'central' }",
                                  "scalar=[]", "initial.noise=0.02", "time.end=100"});
  double const before = trial.diagnostics().kinetic_energy;
  EXPECT_LT(shown("energy", trial.run().diagnostics().kinetic_energy / before), 1.01);
}

constexpr char const* open_stream = R"toml(
parameters = { L = 1, N = 16 }
domain = { min = [-8, -8], max = [8, 8], spacing = "2^L/N" }
fluid.viscosity = 0.025
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
body = [{ name = "a", shape = "circle", radius = 0.5 }]
refine = [{ body = "a", level = "L" }]
time.end = 3
)toml";

SLOW_TEST(Refinement, TakesAtMostOneMoreCycleThanAUniformGrid) {
  Settings const fine{"parameters.N=32", "numerics.precision=double"};
  double const uniform =
      Trial(open_stream, fine + Settings{"parameters.L=0", "refine=[]"}).cycles(20) / 2;
  for (int level = 1; level <= 6; ++level) {
    Trial trial(open_stream, fine + Settings{fmt::format("parameters.L={}", level)});
    EXPECT_LE(shown("cycles", trial.cycles(20) / 2), shown("uniform", uniform) + 1);
  }
}

SLOW_TEST(Refinement, LetsAVortexLeave) {
  for (std::string const scheme : {"quick", "central"}) {
    Trial trial(open_stream,
                {"body=[]", "fluid.viscosity=0", "parameters.N=24", "time.end=4", "time.cfl=0.5",
                 "numerics.convection=" + scheme,
                 "domain={ min = [-3, -3], max = [7, 3], spacing = '2/N' }",
                 "refine=[{ min = [-1.5, -1.5], max = [1.5, 1.5], level = 1 }]",
                 "initial.velocity=['1 - 3*y*exp(-(x^2+y^2)/0.18)', '3*x*exp(-(x^2+y^2)/0.18)']"});
    auto const swirl = [&] {
      auto const u =
          trial.flow().sample(Quantity::velocity, trial.flow().patches()[1].grid.cells(), 1);
      double largest = 0;
      for (std::size_t n = 0; n < u.size(); n += 3)
        largest = max(largest, std::hypot(u[n] - 1, u[n + 1]));
      return largest;
    };
    double const before = swirl();
    trial.run();
    EXPECT_LT(shown("swirl left, " + scheme, swirl() / before), 0.01);
  }
}

SLOW_TEST(Refinement, GivesTheDragOfTheUniformGrid) {
  double const uniform = Trial(open_stream, {"parameters.L=0", "refine=[]"}).run().load().force[0];
  EXPECT_NEAR(
      shown("ratio", Trial(open_stream, {"parameters.L=3"}).run().load().force[0] / uniform), 1,
      0.005);
  // Borders that cut through the body must not spoil it either.
  Trial cut(open_stream,
            {"parameters.N=32", "refine=[{ min = [-1, 0.125], max = [0.25, 1], level = 1 }]"});
  EXPECT_NEAR(shown("ratio when cut", cut.run().load().force[0] / uniform), 1, 0.02);
}

constexpr char const* towed_rod = R"toml(
parameters.x0 = 2
domain = { min = [0, -4], max = [16, 4], spacing = "1/6" }
fluid = { viscosity = 0.025, acceleration = [0, "0.2*exp(-(x - x0 + 1)^2)"] }
boundary.x = "periodic"
body = [{ name = "a", shape = "circle", radius = 0.5, position = ["x0 - t", 0] }]
refine = [{ body = "a", level = 2 }]
time.end = 4
)toml";

SLOW_TEST(FollowingBox, GivesAFixedBodysDragWithoutJumps) {
  Settings const calm{"fluid.acceleration=[0, 0]"};
  Trial towed(towed_rod, calm);
  Trial fixed(towed_rod, calm + Settings{"body.a.position=[2, 0]", "initial.velocity=[1, 0]"});
  EXPECT_NEAR(shown("ratio", towed.mean_force(3)[0] / fixed.mean_force(3)[0]), 1, 0.01);
  Trial again(towed_rod, calm + Settings{"numerics.tolerance=1e-7"});
  Vec3 drags{};
  double jump = 0;
  int moves = 0;
  for (again.run(2); !again.clock().finished();) {
    Index<3> const before = again.flow().patches().back().first;
    drags = {drags[1], drags[2], again.steps(1).load().force[0]};
    moves += int{before != again.flow().patches().back().first};
    if (drags[0] != 0) jump = max(jump, abs(drags[2] - drags[1]) / drags[2]);
  }
  EXPECT_EQ(moves, 12);
  EXPECT_LT(shown("largest jump", jump), 0.005);
}

// The same flow half a period further on crosses no side, and its force is that of a formula in x.
SLOW_TEST(FollowingBox, WrapsAroundAPeriodicSide) {
  Settings const exact{"numerics={ precision = 'double' }", "time.step=0.01", "time.end=3.004",
                       "fluid.acceleration=[0, '0.2*if(abs(x - x0 + 1) < 0.7, 1, 0)']"};
  Trial across(towed_rod, exact);
  Trial within(towed_rod, exact + Settings{"parameters.x0=10"});
  EXPECT_LT(norm(across.run().load().force - within.run().load().force), 3e-6);
  EXPECT_NEAR(across.at({15.2, 0.6, 0}).velocity[0], within.at({7.2, 0.6, 0}).velocity[0], 1e-6);
  EXPECT_NEAR(across.diagnostics().kinetic_energy, within.diagnostics().kinetic_energy, 1e-8);
}

SLOW_TEST(FollowingBox, MergesWithAnotherAndKeepsAUniformScalar) {
  std::string const bodies =
      "body=[{ name = 'a', shape = 'circle', radius = 0.4, position = ['11 - t', 0.7] },"
      " { name = 'b', shape = 'circle', radius = 0.4, position = ['5 + t', -0.7] }]";
  std::string const scalars =
      "scalar=[{ name = 'c', diffusivity = 0.01, initial = 'sin(pi*x/8)*y' },"
      " { name = 'one', diffusivity = 0.01, initial = 1 }]";
  Trial trial(towed_rod,
              {"fluid.acceleration=[0, 0]", "numerics.precision=double", "time.end=6", bodies,
               scalars, "refine=[{ body = 'a', level = 1 }, { body = 'b', level = 1 }]"});
  EXPECT_EQ(trial.flow().patches().size(), 3);
  EXPECT_EQ(trial.run(3).flow().patches().size(), 2);
  EXPECT_EQ(trial.run().flow().patches().size(), 3);
  EXPECT_NEAR(trial.load(0).force[0] / trial.load(1).force[0], -1, 1e-4);
  each_exposed_cell(
      trial, {Quantity::scalar, 1},
      [](Vec3 const& /*x*/, double const* c, double /*volume*/) { ASSERT_NEAR(*c, 1, 1e-6); });
}

constexpr char const* immersed_channel = R"toml(
domain = { min = [0, -1], max = [2, 1], spacing = 0.1 }
fluid = { viscosity = 1, acceleration = [2, 0] }
boundary.x = "periodic"
body = [{ name = "a", shape = "sdf", distance = "0.73 - abs(y)" }]
refine = [{ min = [0.5, -0.3], max = [1.5, 1], level = 1 }]
scalar = [{ name = "c", diffusivity = 1, source = 2, bodies = { a = 0 } }]
numerics.precision = "double"
time.end = 1.6
)toml";

SLOW_TEST(Refinement, LetsAWallCrossItsBorders) {
  Trial trial(immersed_channel);
  trial.run();
  for (double const x : {0.2, 0.5, 1.0, 1.52}) {
    for (double const y : {-0.5, 0.0, 0.55}) {
      double const exact = square(0.73) - square(y);
      EXPECT_NEAR(trial.at({x, y, 0}).velocity[0], exact, 0.01) << x << ' ' << y;
      EXPECT_NEAR(trial.flow().interpolate({Quantity::scalar, 0}, 0, {{x, y, 0}})[0], exact, 0.01);
    }
  }
  // Momentum is not matched at borders. That costs 0.6% here, and 0.01% at half the spacing.
  EXPECT_NEAR(shown("force", trial.load().force[0] / (2 * 2 * 1.46)), 1, 0.01);
  EXPECT_NEAR(shown("flux", trial.diagnostics().fluxes[0] / (2 * 2 * 1.46)), -1, 0.005);
}

constexpr char const* closed_tank = R"toml(
domain = { min = [-1, -1], max = [1, 1], spacing = "1/16" }
fluid.viscosity = 0.005
boundary = { x = "wall", y = "wall" }
time.end = 2
)toml";

SLOW_TEST(Refinement, LetsAMovingWallCrossItsBorders) {
  Settings const paddle{body("shape = 'box', size = [1.4, 0.3], rotation = 't'")};
  double const uniform = Trial(closed_tank, paddle).run().diagnostics().kinetic_energy;
  Trial trial(closed_tank,
              paddle + Settings{"refine=[{ min = [0.1, 0.1], max = [1, 1], level = 1 }]"});
  while (!trial.clock().finished()) ASSERT_LT(trial.cycles(1), 30) << trial.time();
  EXPECT_NEAR(shown("ratio", trial.diagnostics().kinetic_energy / uniform), 1, 0.02);
}

SLOW_TEST(Refinement, LeaksNoScalarThroughAPlateThatCrossesItsBorders) {
  Trial trial(closed_tank,
              {body("shape = 'box', size = [0, 3], position = [0.013, 0], rotation = 0.2"),
               "scalar=[{ name = 'T', diffusivity = 0.05, initial = 'x + 0.2027*y < 0.013' }]",
               "refine=[{ min = [-0.3, -0.2], max = [0.3, 0.2], level = 2 }]", "time.end=0.5"});
  auto const T =
      trial.run().flow().interpolate({Quantity::scalar, 0}, 0, {{-0.2, 0.2, 0}, {0.2, 0.2, 0}});
  EXPECT_NEAR(T[0], 1, 1e-5);
  EXPECT_NEAR(T[1], 0, 1e-5);
}

// Slip sides exert no force, so the mean velocity changes only by the borders' truncation error.
SLOW_TEST(Refinement, PassesTheEddyStressThroughItsBorders) {
  Trial trial(closed_tank,
              {"boundary={ x = 'periodic', y = 'slip' }", "domain.max=[-0.5, 1]", "time.end=1",
               "turbulence.model=smagorinsky", "initial.velocity=['20*(1 - y^2)', 0]",
               "refine=[{ min = [-1, -1], max = [0, -0.75], level = 1 }]"});
  double const before = trial.diagnostics().mean_velocity[0];
  EXPECT_NEAR(shown("drift", trial.run().diagnostics().mean_velocity[0] - before), 0, 0.005);
}

TEST(Refinement, LeavesLayeredFluidAtRest) {
  Trial trial(open_stream,
              {"body=[]", "boundary={ x = 'outflow', ymax = 'outflow', ymin = 'wall' }",
               "parameters.N=4", "numerics.precision=double", "time.end=1",
               "fluid={ viscosity = 0.01, gravity = [0, -1], acceleration = [0, -2] }",
               "scalar=[{ name = 'T', diffusivity = 0, expansion = 0.1, initial = 3 }]",
               "refine=[{ min = [3, -8], max = [8, 2], level = 2 }]"});
  EXPECT_LT(sqrt(trial.run().diagnostics().kinetic_energy), 1e-7);
  EXPECT_NEAR(trial.at({5, -7, 0}).pressure - trial.at({-5, 3, 0}).pressure, 17, 1e-5);
}

// The stirrer lies in the box, the fluid in the vessel crosses its borders, and that in the hollow
// rod lies within them. Each of these makes the pressure's problem singular.
SLOW_TEST(Refinement, SolvesInPockets) {
  Trial trial(
      open_stream,
      {"domain={ min = [-3, -3], max = [3, 3], spacing = 0.1 }", "time.end=1",
       "body=[{ name = 'vessel', shape = 'sdf', distance = 'abs(hypot(x, y) - 2.2) - 0.2' },"
       " { name = 'a', shape = 'sdf', distance = 'abs(hypot(x, y) - 0.5) - 0.15',"
       " position = ['0.3*sin(2*t)', 0.1] }]",
       "refine=[{ body = 'a', level = 1 }]"});
  EXPECT_LT(shown("cycles", trial.cycles(40) / 2), 12);
  EXPECT_NEAR(trial.run().at({0.3 * sin(2.0), 0.1, 0}).velocity[0], 0.6 * cos(2.0), 0.02);
}

SLOW_TEST(Refinement, CarriesTracersThroughItsBoxes) {
  Trial trial(drifting_vortices,
              {"parameters.nu=0", "scalar=[]", "time.end=5", "numerics={}",
               "initial.velocity=['sin(x)*cos(y)', '-cos(x)*sin(y)']",
               "refine=[{ min = [1.6, 1], max = [2.8, 2], level = 2 }]",
               "tracer=[{ name = 's', from = [0.5, 1.5], to = [1.4, 1.5], points = 10 }]"});
  auto const before = trial.flow().tracers(0);
  auto const after = trial.run().flow().tracers(0);
  ASSERT_EQ(after.size(), 10);
  auto const stream = [](Vec3 const& x) { return sin(x[0]) * sin(x[1]); };
  for (int n = 0; n < 10; ++n) EXPECT_NEAR(stream(after[n].place), stream(before[n].place), 0.02);
}

TEST(Refinement, RefusesWhatItCannotDo) {
  auto const refusal = [](std::string const& table) -> std::string {
    try {
      Trial const trial(open_stream, {"refine=[{ " + table + " }]"});
    } catch (Error const& error) {
      return fmt::format("{} {}", static_cast<int>(error.kind()), error.what());
    }
    return "";
  };
  for (auto const& [table, words] : std::vector<std::pair<std::string, std::string>>{
           {"body = 'b', level = 1", "2 .*no body \"b\". Did you mean \"a\""},
           {"body = 'a', level = 9", "2 .*refine.0.level.*8"},
           {"body = 'a'", "2 .*level = 2"},
           {"level = 1", "2 .*min and max"},
           {"body = 'a', min = [0, 0], level = 1", "2 .*not both"},
           {"body = 'a', level = 1, wake = -1", "2 .*wake"},
           {"min = [9, 0], max = [10, 1], level = 1", "2 .*outside the domain"},
           {"min = [1, 0], max = [0, 1], level = 1", "2 .*larger than min"}}) {
    EXPECT_TRUE(std::regex_search(refusal(table), std::regex(words))) << refusal(table);
  }
}

}  // namespace
}  // namespace nuphar::detail
