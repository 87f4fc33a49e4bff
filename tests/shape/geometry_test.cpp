#include "nuphar/motion/arrangement.hpp"
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const box = R"(
domain = { min = [-2, -2, -2], max = [2, 2, 2], cells = [64, 64, 64] }
fluid.viscosity = 1
time.end = 1
)";

std::string with_body(std::string const& keys) {
  return box + "body = [{ name = 'b', " + keys + " }]";
}

BodySize size_of(std::string const& keys, Settings const& settings = {}) {
  return survey(setup_of(with_body(keys), settings)).bodies[0];
}

SLOW_TEST(Shapes, HaveTheirVolumes) {
  std::pair<char const*, double> const cases[]{
      {"shape = 'sphere', radius = 1", 4 * pi / 3},
      {"shape = 'sphere', radius = 1, invert = true", 64 - 4 * pi / 3},
      {"shape = 'sphere', radius = 1, position = [2, 0, 0]", 2 * pi / 3},
      {"shape = 'box', size = [1, 2, 1.5], rotation = [0.3, 0.2, 1]", 3},
      {"shape = 'box', size = [4, 1, 4], position = [0, -1.5, 0]", 16},
      {"shape = 'cylinder', radius = 1, axis = 'x', length = 2", 2 * pi},
      {"shape = 'cylinder', radius = 1", 4 * pi},
      {"shape = 'sdf', distance = 'x^2 + (y/1.5)^2 + z^2 - 1'", 2 * pi},
      {"shape = 'sdf', distance = 'if(y < -1, -1, 1)'", 16},
      {"shape = 'capsule', radius = 0.8, length = 2", pi * 0.64 * (2 + 3.2 / 3)},
      {"shape = 'torus', radius = 1.2, tube_radius = 0.6, axis = 'y'", 2 * pi * pi * 1.2 * 0.36},
      {"shape = 'naca', digits = '0030', chord = 3, span = 2, position = [-1.5, 0, 0]",
       0.68508 * 0.3 * 9 * 2},
      {"shape = 'polygon', points = [[-1, -1], [-1, 1], [0, 0], [1, 1], [1, -1]]", 12},
      {"shape = 'sphere', radius = 1, map = ['x/1.5', 'y - 0.3*x', 'z']", 2 * pi},
      {"shape = 'union', parts = [{ shape = 'sphere', radius = 1, position = [-0.5, 0, 0] }, "
       "{ shape = 'sphere', radius = 1, position = [0.5, 0, 0] }]",
       9 * pi / 4},
      {"shape = 'intersection', parts = [{ shape = 'cylinder', radius = 1 }, "
       "{ shape = 'cylinder', radius = 1, rotation = ['90*deg', 0, 0] }]",
       16.0 / 3},
      {"shape = 'difference', parts = [{ shape = 'box', size = [2, 2, 2] }, "
       "{ shape = 'cylinder', radius = 0.5, length = 2 }]",
       8 - pi / 2},
      {"shape = 'box', size = [3, 3, 0.05], rotation = [0.3, 0.2, 0]", 0.45}};
  for (auto const& [keys, volume] : cases) {
    EXPECT_NEAR(size_of(keys).volume / volume, 1, 0.005) << keys;
  }
}

TEST(Shapes, GiveTheSameWallsWithoutCalls) {
  for (std::string const keys :
       {"shape = 'sphere', radius = 1, position = [2, 0, 1.7]",
        "shape = 'sphere', radius = 1.6, invert = true", "shape = 'cylinder', radius = 1",
        "shape = 'box', size = [4, 1, 4], position = [0, -1.5, 0]",
        "shape = 'torus', radius = 1.2, tube_radius = 0.6, rotation = [1, 0, 0]",
        "shape = 'sphere', radius = 1 }, { name = 'c', shape = 'box', size = [3, 1, 1]"}) {
    auto const setup = setup_of(with_body(keys), {"boundary.z=periodic"});
    Arrangement const arrangement(setup.grid, 3, setup.bodies, 0);
    double const limit = wall_depth * setup.grid.spacing;
    for (std::int64_t n = 0; n < setup.grid.cells().size(); n += 37) {
      Vec3 const x = setup.grid.face(setup.grid.cells().cell(n), static_cast<int>(n % 3));
      Wall const plain = arrangement.scene().nearest(x, limit);
      Wall const inlined = arrangement.scene().nearest_inlined(x, limit);
      ASSERT_NEAR(inlined.distance, plain.distance, 1e-12) << keys;
      if (plain.distance > limit - 1e-12) continue;
      ASSERT_EQ(inlined.piece, plain.piece) << keys;
      ASSERT_LT(norm(inlined.normal - plain.normal) + norm(inlined.arm - plain.arm), 1e-12) << keys;
    }
  }
}

SLOW_TEST(Shapes, WrapAroundPeriodicSides) {
  for (char const* keys : {"shape = 'sphere', radius = 1, position = [2, -1.7, 10]",
                           "shape = 'sdf', distance = 'hypot(x, y, z) - 1'",
                           "shape = 'sdf', distance = 'hypot(x - 3.8, y - 2, z - 0.3) - 1'",
                           "shape = 'box', size = [5.6, 0.748, 1], rotation = [0, 0, 0.5]",
                           "shape = 'sdf', distance = '2 - pi/24 - abs(y - 2)'",
                           "shape = 'sdf', distance = 'hypot(x - 2, y - 1.7, z - 2) - 1'"}) {
    Settings const periodic{"domain.min=[0, 0, 0]", "domain.max=[4, 4, 4]", "boundary.x=periodic",
                            "boundary.y=periodic", "boundary.z=periodic"};
    EXPECT_NEAR(size_of(keys, periodic).volume / (4 * pi / 3), 1, 0.006) << keys;
  }
}

TEST(Shapes, HaveTheirCentroidsAndInertias) {
  BodySize const size = size_of("shape = 'box', size = [1, 2, 3], map = ['x - 0.5', 'y', 'z']");
  EXPECT_LT(norm(size.centroid - Vec3{0.5, 0, 0}), 1e-3);
  for (int j = 0; j < 3; ++j) EXPECT_NEAR(12 * size.inertia[j][j] / (14 - square(j + 1)), 1, 0.01);
}

TEST(Shapes, ANacaSectionHasItsCamberAndThickness) {
  // The ordinates of the 2412 at 30% of its chord, from Abbott and von Doenhoff.
  Polygon const foil = Polygon::naca("2412", 1);
  for (double const y : {0.0788, -0.0412}) EXPECT_NEAR(foil.view()({0.3, y, 0}).distance, 0, 2e-4);
}

TEST(Shapes, TurnAboutXThenYThenZ) {
  Vec3 const extent =
      size_of("shape = 'box', size = [1, 2, 3], rotation = ['90*deg', 0, '90*deg']").extent;
  EXPECT_LT(norm(extent - Vec3{3, 1, 2}), 1e-9);
}

TEST(Pose, MovesAsItsPointsDo) {
  Body const body = setup_of(box + R"toml(
    [[body]]
    name = "b"
    shape = "sphere"
    radius = 1
    position = ["t^2", "sin(t)", 1]
    rotation = ["t", "2*t^2", "cos(3*t)"])toml")
                        .bodies[0];
  auto const point = [&](double t) {
    return body.pose(t).position + body.pose(t).to_domain({1, -2, 0.5});
  };
  double const t = 0.7;
  double const e = 1e-4;
  Pose const pose = body.pose(t, t - 1e-7);
  Vec3 const arm = point(t) - pose.position;
  EXPECT_LT(norm(pose.velocity_at(arm) - 0.5 / e * (point(t + e) - point(t - e))), 1e-5);
  EXPECT_LT(norm(pose.acceleration_at(arm) -
                 1 / (e * e) * (point(t + e) - 2.0 * point(t) + point(t - e))),
            1e-4);
}

}  // namespace
}  // namespace nuphar::detail
