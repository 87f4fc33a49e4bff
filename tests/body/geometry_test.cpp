#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const box = R"(
domain = { min = [-2, -2, -2], max = [2, 2, 2], cells = [64, 64, 64] }
fluid.viscosity = 1
time.end = 1
)";

BodySize size_of(std::string const& keys, Settings const& settings = {}) {
  return survey(setup_of(box + "body = [{ name = 'b', " + keys + " }]", settings)).bodies[0];
}

TEST(Shapes, HaveTheirVolumes) {
  std::pair<char const*, double> const cases[]{
      {"shape = 'sphere', radius = 1", 4 * pi / 3},
      {"shape = 'sphere', radius = 1, invert = true", 64 - 4 * pi / 3},
      {"shape = 'sphere', radius = 1, position = [2, 0, 0]", 2 * pi / 3},
      {"shape = 'box', size = [1, 2, 1.5], rotation = [0.3, 0.2, 1]", 3},
      {"shape = 'box', size = [4, 1, 4], position = [0, -1.5, 0]", 16},
      {"shape = 'cylinder', radius = 1, axis = 'x', length = 2", 2 * pi},
      {"shape = 'cylinder', radius = 1", 4 * pi},
      {"shape = 'sdf', distance = 'x^2 + (y/1.5)^2 + z^2 - 1'", 2 * pi},
      {"shape = 'sdf', distance = 'if(y < -1, -1, 1)'", 16}};
  for (auto const& [keys, volume] : cases) {
    EXPECT_NEAR(size_of(keys).volume / volume, 1, 0.005) << keys;
  }
}

TEST(Shapes, WrapAroundPeriodicSides) {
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
