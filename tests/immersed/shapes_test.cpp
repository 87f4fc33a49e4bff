// The flow must not depend on how a body is described, or on where it lies among the cells.
#include <algorithm>

#include "support/flows.hpp"
#include "support/meshes.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

std::string const basin = R"toml(
domain = { min = [-50, -50], max = [50, 50], spacing = 1 }
fluid.viscosity = 1
time.end = 10
)toml";

std::string const river = R"toml(
domain = { min = [-80, -80], max = [160, 80], spacing = 1 }
fluid.viscosity = 0.32
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow" }
time.end = 120
)toml";

SLOW_TEST(Shapes, ASquareHasOneBuoyancyHoweverItIsGiven) {
  for (char const* square :
       {"shape = 'box', size = [30, 30]",
        "shape = 'polygon', points = [[-15, -15], [15, -15], [15, 15], [-15, 15]]",
        "shape = 'intersection', parts = [{ shape = 'sdf', distance = 'x - 15' }, { shape = 'sdf', "
        "distance = '-x - 15' }, "
        "{ shape = 'sdf', distance = 'y - 15' }, { shape = 'sdf', distance = '-y - 15' }]",
        "shape = 'union', parts = [{ shape = 'box', size = [15, 30], position = [-7.5, 0] }, "
        "{ shape = 'box', size = [15, 30], position = [7.5, 0] }]"}) {
    for (int n = 0; n < 4; ++n) {
      std::string const keys = fmt::format("{0}, rotation = '{1}*deg', position = [{2}, {2}]",
                                           square, n % 2 * 30, n < 2 ? 0 : 0.5);
      Trial trial(basin, {body(keys), "fluid.acceleration=[0, -0.01]"});
      EXPECT_NEAR(trial.steps(5).load().force[1] / 9, 1, 0.005) << keys;
    }
  }
}

SLOW_TEST(Shapes, ThinPlatesHoldBackTheFlow) {
  for (double const thickness : {0.0, 0.5, 1.0, 2.0, 2.5, 4.0}) {
    for (char const* place :
         {"position = [0, 0]", "position = [0.5, 0]", "position = [0.23, 0]", "rotation = 0.6"}) {
      std::string const keys = fmt::format("shape = 'box', size = [{}, {}], {}", thickness,
                                           place[0] == 'r' ? 70 : 48, place);
      Trial trial(basin, {"domain.min=[-48, -24]", "domain.max=[48, 24]", "boundary.x=periodic",
                          "fluid.acceleration=[0.001, 0]", body(keys)});
      // With no plate it would be 0.01.
      EXPECT_LT(abs(trial.run().diagnostics().mean_velocity[0]), 1e-7) << keys;
    }
  }
}

SLOW_TEST(Shapes, ABodyThatSwellsPushesFluidOut) {
  Settings const swelling{"domain.min=[-64, -64]",
                          "domain.max=[64, 64]",
                          "time.end=126",
                          "fluid.viscosity=0.1",
                          "parameters={ s = '1 + 0.1*sin(0.05*t)' }",
                          body("shape = 'circle', radius = 16, map = ['x/s', 'y/s']")};
  Trial trial(basin, swelling + Settings{"boundary.xmax=outflow"});
  double const peak = 2 * pi * 256 * 0.005;
  double error = 0;
  while (!trial.clock().finished()) {
    double const t = trial.steps(1).time();
    std::vector<Vec3> outlet(128);
    for (int j = 0; j < 128; ++j) outlet[j] = {64, j - 63.5, 0};
    double flux = 0;
    for (Reading const& reading : trial.flow().sample(outlet)) flux += reading.velocity[0];
    error = max(error, abs(flux / peak - (1 + 0.1 * sin(0.05 * t)) * cos(0.05 * t)));
    ASSERT_LT(trial.diagnostics().max_divergence, 1e-4);
    ASSERT_LT(trial.diagnostics().pressure_cycles, 20);
  }
  EXPECT_LT(shown("error in the outflow", error), 0.02);
  EXPECT_THROW(survey(setup_of(basin, swelling)), KeyError);
}

SLOW_TEST(Shapes, FluidSealedInARingStaysAtRest) {
  Trial ring(river, {body("shape = 'difference', parts = [{ shape = 'circle', radius = 30 }, { "
                          "shape = 'circle', radius = 20 }]")});
  double const disc = Trial(river, {body("shape = 'circle', radius = 30")}).mean_force(60)[0];
  EXPECT_NEAR(shown("ring over disc", ring.mean_force(60)[0] / disc), 1, 0.005);
  for (Vec3 const& x : {Vec3{}, Vec3{12, 9, 0}, Vec3{-18, 0, 0}})
    EXPECT_LT(norm(ring.at(x).velocity), 1e-4);
}

SLOW_TEST(Shapes, AMapMovesFluidAsAPositionDoes) {
  Settings const path{"parameters={ X = '8*sin(t/20)', A = '0.5*sin(t/15)' }", "time.step=0.25",
                      "time.end=60"};
  std::string const shape = "shape = 'capsule', radius = 10, length = 16, ";
  Trial placed(river, path + Settings{body(shape + "position = [0, 'X'], rotation = 'A'")});
  Trial mapped(
      river,
      path + Settings{
                 body(shape + "map = ['cos(A)*x + sin(A)*(y - X)', 'cos(A)*(y - X) - sin(A)*x']")});
  Trial part(river, path + Settings{body("shape = 'union', parts = [{ " + shape +
                                         "position = [0, 'X'], rotation = 'A' }]")});
  double error = 0;
  for (int n = 0; n < 240; ++n) {
    Vec3 const force = placed.steps(1).load().force;
    for (Trial* other : {&mapped, &part})
      error = max(error, norm(other->steps(1).load().force - force) / norm(force));
  }
  EXPECT_LT(shown("largest difference", error), 0.01);
}

SLOW_TEST(Shapes, DragDoesNotDependOnThePlaceInACell) {
  std::vector<double> drags;
  for (double const shift : {0.0, 0.25, 0.5, 0.75, 1.3, 2.0}) {
    drags.push_back(
        Trial(river, {body(fmt::format("shape = 'circle', radius = 16, position = [{}, {}]", shift,
                                       0.4 * shift))})
            .mean_force(80)[0]);
  }
  EXPECT_LT(shown("spread", std::ranges::max(drags) / std::ranges::min(drags) - 1), 0.01);
}

// Sangani and Acrivos (1982), for a solid fraction of 0.1.
SLOW_TEST(Published, StokesFlowThroughASquareArray) {
  std::vector<double> means;
  for (char const* place : {"[0, 0]", "[50, -50]"}) {
    // The start is near the end, which spares most of the slow approach.
    Trial trial(basin,
                {"boundary={ x = 'periodic', y = 'periodic' }", "fluid.acceleration=[1e-5, 0]",
                 "initial.velocity=[0.0055, 0]", "time.end=2500",
                 body(fmt::format("shape = 'circle', radius = 17.84, position = {}", place))});
    means.push_back(trial.run().diagnostics().mean_velocity[0]);
    EXPECT_NEAR(shown("resistance", 0.1 / means.back()) / 24.83, 1, 0.005);
    EXPECT_NEAR(trial.load().force[0] / (1e-5 * (1e4 - pi * square(17.84))), 1, 0.005);
  }
  EXPECT_NEAR(means[1] / means[0], 1, 1e-4);
}

using Described = Cli;

SLOW_TEST_F(Described, ASphereHasOneDragAsAMeshAndAsAFormula) {
  write("ball.stl", binary_stl(ball_mesh(0.5, 24)));
  std::string const text = R"toml(
    domain = { min = [-1.5, -1.25, -1.25], max = [2.5, 1.25, 1.25], spacing = "1/16" }
    fluid.viscosity = 0.01
    boundary = { xmin = { type = "inflow", velocity = [1, 0, 0] }, xmax = "outflow" }
    time.end = 1.5)toml";
  for (std::string const motion :
       {"", ", position = ['-0.3*t', '0.2*sin(3*t)', 0], rotation = ['t', 0.3, '2*t']"}) {
    auto const drag = [&](std::string const& shape) {
      return Trial(text, {body(shape + motion)}).mean_force(0.5)[0];
    };
    EXPECT_NEAR(
        shown("mesh over formula", drag("shape = 'mesh', file = '" + path("ball.stl") + "'") /
                                       drag("shape = 'sphere', radius = 0.5")),
        1, 0.01);
  }
  // On the base grid of this refined case, the sphere is only two cells across.
  auto const refined_drag = [&](std::string const& shape) {
    return Trial(text,
                 {body(shape), "domain={ min = [-2, -2, -2], max = [4, 2, 2], spacing = 0.5 }",
                  "refine=[{ body = 'a', level = 3 }]", "time.end=0.5"})
        .run()
        .load()
        .force[0];
  };
  EXPECT_NEAR(shown("refined", refined_drag("shape = 'mesh', file = '" + path("ball.stl") + "'") /
                                   refined_drag("shape = 'sphere', radius = 0.5")),
              1, 0.005);
}

SLOW_TEST_F(Described, EachOfManyCopiesHasItsOwnForce) {
  // An array of equal cells, each with a circle on its corner, and some across the periodic sides.
  std::string places;
  for (int n = 0; n < 24 * 24; ++n) places += fmt::format("{},{}\n", n % 24 * 13, n / 24 * 13);
  write("places.csv", places);
  for (std::string const motion : {"", ", position = ['0.2*t', '0.1*t']"}) {
    Settings const array{"boundary={ x = 'periodic', y = 'periodic' }",
                         "fluid.acceleration=[0.01, 0]",
                         "domain.min=[0, 0]",
                         "time.step=0.1",
                         "time.end=3",
                         "numerics.tolerance=1e-7"};
    std::string const circle = "shape = 'circle', radius = 4" + motion;
    Trial one(basin, array + Settings{"domain.max=[13, 13]", body(circle)});
    Trial many(basin, array + Settings{"domain.max=[312, 312]",
                                       body(circle + ", copies = '" + path("places.csv") + "'")});
    Vec3 const force = one.run().load().force;
    ASSERT_EQ(many.run().diagnostics().loads.size(), 576);
    for (Load const& load : many.diagnostics().loads)
      ASSERT_LT(norm(load.force - force), 1e-3 * norm(force)) << motion;
  }
}

SLOW_TEST(Shapes, BodiesThatTouchBearWhatTheirUnionDoes) {
  std::string const left = "shape = 'circle', radius = 16, position = [-12, 3]";
  std::string const right = "shape = 'circle', radius = 12, position = [12, 0]";
  Trial apart(river, {body(left + " }, { name = 'b', " + right)});
  Trial joined(river, {body("shape = 'union', parts = [{ " + left + " }, { " + right + " }]")});
  apart.steps(20);
  EXPECT_LT(norm(apart.load(0).force + apart.load(1).force - joined.steps(20).load().force), 1e-3);
}

}  // namespace
}  // namespace nuphar::detail
