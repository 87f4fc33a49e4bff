// Flows without bodies, against exact solutions.
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

/// Vortices that decay as they drift with a uniform stream.
std::string const vortices = R"toml(
parameters = { nx = 32, ny = "nx", a = "2*pi/nx", b = "2*pi/ny", U = 0, A = 1, nu = 0.1 }
domain = { min = [0, 0], max = ["nx", "ny"], spacing = 1 }
fluid.viscosity = "nu"
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["U + A*b/hypot(a, b)*sin(a*x)*cos(b*y)", "-A*a/hypot(a, b)*cos(a*x)*sin(b*y)"]
time.end = "1/(nu*(a^2 + b^2))"
)toml";

/// The rms error after one e-folding time, at a Reynolds number that does not depend on n.
double vortex_error(int n, std::string const& scheme) {
  Trial trial(vortices,
              {fmt::format("parameters.nx={}", n), "parameters.nu=nx/100", "parameters.U=0.5",
               "numerics.precision=double", "numerics.convection=" + scheme});
  auto const u = trial.run().field(Quantity::velocity);
  Grid<3> const& grid = trial.setup().grid;
  double const k = 2 * pi / n;
  double squares = 0;
  for (std::int64_t rank = 0; rank < grid.cells().size(); ++rank) {
    Vec3 const x = k * (grid.centre(grid.cells().cell(rank)) - Vec3{0.5 * trial.time(), 0, 0});
    squares += square(u[3 * rank] - 0.5 - sin(x[0]) * cos(x[1]) * exp(-1.0) / sqrt(2.0));
  }
  return sqrt(squares) / n;
}

SLOW_TEST(TaylorGreen2D, IsSecondOrderWithEachScheme) {
  for (std::string const scheme : {"quick", "van-leer", "central"}) {
    double const order = std::log2(vortex_error(32, scheme) / vortex_error(64, scheme));
    EXPECT_GT(shown("order, " + scheme, order), 1.9);
  }
}

SLOW_TEST(TaylorGreen2D, DecaysAtTheRightRateOnOddAndLongGrids) {
  std::string const thick =
      "initial.velocity=['A*b/hypot(a, b)*sin(a*x)*cos(b*y)', '-A*a/hypot(a, "
      "b)*cos(a*x)*sin(b*y)', 0]";
  Settings const slow{"parameters.nu=1", "parameters.A=0.5"};
  double const usual =
      Trial(vortices, slow + Settings{"parameters.nx=96", "parameters.ny=64"}).cycles(30);
  for (Settings const& grid :
       std::vector<Settings>{{"parameters.nx=97", "parameters.ny=61"},
                             {"parameters.nx=1000", "parameters.ny=24"},
                             {"parameters.nx=50", "parameters.ny=30", "domain.min=[0, 0, 0]",
                              "domain.max=[50, 30, 7]", "boundary.z=periodic", thick}}) {
    Trial trial(vortices, slow + grid);
    double const energy = trial.diagnostics().kinetic_energy;
    EXPECT_LE(trial.cycles(30), 2 * usual) << grid[0];
    EXPECT_NEAR(sqrt(trial.run().diagnostics().kinetic_energy / energy) * exp(1.0), 1, 0.02)
        << grid[0];
  }
}

TEST(TaylorGreen2D, StartsWithItsPressureAndDissipation) {
  Trial trial(vortices, {"parameters.nx=64", "fluid.density=3"});
  EXPECT_NEAR(trial.diagnostics().kinetic_energy, 0.125, 1e-6);
  EXPECT_NEAR(trial.diagnostics().dissipation / (0.05 * square(2 * pi / 64)), 1, 0.002);
  EXPECT_NEAR(trial.at({0, 0, 0}).pressure, 3 * 0.25, 0.01);
}

std::string const channel = R"toml(
domain = { min = [0, 0], max = [0.25, 1], cells = [4, 16] }
fluid = { viscosity = 1 }
boundary = { x = "periodic", y = "wall" }
numerics.precision = "double"
time.end = 3
)toml";

TEST(Channel, PoiseuilleAndCouetteProfilesAreExact) {
  Trial trial(channel,
              {"fluid.acceleration=[2, 0]", "boundary.ymax={ type = 'wall', velocity = [3, 0] }"});
  for (double const y : {0.0, 1 / 32.0, 15 / 32.0, 1.0}) {
    EXPECT_NEAR(trial.run().at({0.1, y, 0}).velocity[0], y * (1 - y) + 3 * y, 1e-9);
  }
}

TEST(Channel, FollowsAnOscillatingWall) {
  // Stokes's layer, with the far wall moved as the layer moves there.
  Trial trial(
      channel,
      {"parameters={ w = 18, k = 3 }", "initial.velocity=['exp(-k*y)*cos(k*y)', 0]",
       "boundary.y={ type = 'wall', velocity = ['exp(-k*y)*cos(w*t - k*y)', 0] }", "time.end=0.5"});
  double const y = 9 / 32.0;
  EXPECT_NEAR(trial.run().at({0, y, 0}).velocity[0], exp(-3 * y) * cos(9 - 3 * y), 0.002);
}

TEST(Acceleration, IsSecondOrderInTimeAndMayVaryInSpace) {
  auto const error = [](char const* step) {
    Trial trial(channel, {"fluid.viscosity=0", "boundary.y=slip",
                          "fluid.acceleration=['y*cos(t)', 0]", "time.end=1", step});
    return abs(trial.run().at({0, 0.5, 0}).velocity[0] - sin(1.0) / 2);
  };
  EXPECT_NEAR(std::log2(error("time.step=0.05") / error("time.step=0.025")), 2, 0.01);
}

std::string const duct = R"toml(
domain = { min = [0, 0, 0], max = [1, 1, 1], cells = [12, 12, 12] }
fluid.viscosity = 0.05
numerics.precision = "double"
time.end = 0.3
)toml";

TEST(Sides, AGustHasThePressureThatAcceleratesIt) {
  Settings const gust{"boundary.xmin={ type = 'inflow', velocity = ['1 + 2*t', 0, 0] }",
                      "boundary.xmax=outflow"};
  Trial trial(duct, gust);
  EXPECT_NEAR(trial.at({0.25, 0.5, 0.5}).pressure, 1.5, 1e-5);
  EXPECT_NEAR(trial.run().at({0.25, 0.5, 0.5}).pressure, 1.5, 1e-6);
  EXPECT_NEAR(trial.diagnostics().mean_velocity[0], 1.6, 1e-8);
  EXPECT_NEAR(Trial(duct, gust + Settings{"fluid.acceleration=[2, 0, 0]"})
                  .run()
                  .at({0.25, 0.5, 0.5})
                  .pressure,
              0, 1e-6);
}

TEST(Sides, AnOutflowHoldsBackFluidAtRestUnderASidewaysPull) {
  Trial trial(duct, {"boundary.xmax=outflow", "fluid.acceleration=[0, -2, 0]"});
  EXPECT_LT(trial.run().diagnostics().kinetic_energy, 1e-18);
  EXPECT_NEAR(trial.at({0.3, 0.25, 0.5}).pressure, 0.5, 1e-8);
}

TEST(Sides, TwoOutflowsShareTheFlux) {
  Trial trial(duct,
              {"boundary.x=outflow", "boundary.ymin={ type = 'inflow', velocity = [0, 1, 0] }"});
  double const left = trial.run().at({0, 0.6, 0.5}).velocity[0];
  EXPECT_LT(left, -0.3);
  EXPECT_NEAR(trial.at({1, 0.6, 0.5}).velocity[0], -left, 1e-7);
}

SLOW_TEST(Sides, BehaveAlikeOnEveryFace) {
  // A stream past an offset sphere, between a sliding wall, a slip side and a periodic pair.
  auto const run = [](int along, int sign) {
    int const across = (along + 1) % 3;
    auto const vector = [&](double a, double b, double c) {
      Vec3 v{};
      v[along] = a;
      v[across] = b;
      v[(along + 2) % 3] = c;
      return fmt::format("[{}]", fmt::join(v.values, ","));
    };
    auto const side = [](int axis, bool high) {
      return "boundary." + Side{.axis = axis, .high = high ? 1 : 0}.name();
    };
    Trial trial(
        duct,
        {side(along, sign < 0) + "={ type = 'inflow', velocity = " + vector(sign, 0, 0.2) + " }",
         side(along, sign > 0) + "=outflow",
         side(across, sign < 0) + "={ type = 'wall', velocity = " + vector(sign * 0.5, 0, 0) + " }",
         fmt::format("boundary.{}=periodic", "xyz"[(along + 2) % 3]),
         "body=[{ name = 'b', shape = 'sphere', radius = 0.21, position = " +
             vector(0.5 - sign * 0.07, 0.5 - sign * 0.13, 0.1) + " }]"});
    Vec3 const force = trial.run().load().force;
    return Vec3{sign * force[along], sign * force[across], trial.diagnostics().dissipation};
  };
  Vec3 const first = run(0, 1);
  EXPECT_GT(first[0], 0.1);
  for (int face = 1; face < 6; ++face) {
    EXPECT_LT(norm(run(face / 2, face % 2 == 0 ? 1 : -1) - first), 1e-6) << face;
  }
}

TEST(Sampling, IsExactForALinearFieldUpToTheSides) {
  std::string const field = "['1 + 0.5*x + y', '2*x - z', '3*y - 0.5*z']";
  std::string const held = "={ type = 'inflow', velocity = " + field + " }";
  Trial trial(duct, {"initial.velocity=" + field, "boundary.x" + held, "boundary.y" + held,
                     "boundary.z" + held});
  for (Vec3 const x : {Vec3{0.31, 0.52, 0.77}, {0, 0.4, 0.5}, {0.5, 1, 0.3}, {0.4, 0.3, 0.99}}) {
    Vec3 const exact{1 + 0.5 * x[0] + x[1], 2 * x[0] - x[2], 3 * x[1] - 0.5 * x[2]};
    EXPECT_LT(norm(trial.at(x).velocity - exact), 1e-12);
  }
}

}  // namespace
}  // namespace nuphar::detail
