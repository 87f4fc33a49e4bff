// Walls that let the fluid slip, and the wall model, against exact solutions and the published
// laws.
#include <numeric>

#include "nuphar/shape/wall_law.hpp"
#include "nuphar/shape/wall_profile.hpp"
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

/// Parallel slabs with the normal (-a, b, c) fill 30% of a periodic box. The fluid moves along them
/// at a speed of 1, and has the further velocity (V, 0), which a test may give the slabs too.
std::string const slabs = R"toml(
domain = { min = [0, 0], max = [1, 1], spacing = "1/N" }
fluid.viscosity = "nu"
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["b/hypot(a, b) + V", "a/hypot(a, b)"]
time.end = 0.25
[parameters]
N = 48
a = 1
b = 2
c = 0
cz = 0
V = 0
nu = 0
[[body]]
name = "a"
shape = "sdf"
distance = "(abs(mod(b*y - a*x + cz + 0.004, 1) - 0.5) - 0.15)/sqrt(a^2 + b^2 + c^2)"
)toml";

Settings slope(int a, int b) {
  return {fmt::format("parameters.a={}", a), fmt::format("parameters.b={}", b)};
}

/// The mean stress on the slabs, along the flow.
double stress_on_slabs(Trial& trial, int a, int b, int c = 0) {
  Vec3 const force = trial.mean_force(0.05);
  return (b * force[0] + a * force[1]) / std::hypot(a, b) / (2 * std::hypot(a, b, c));
}

TEST(Slip, AnInclinedWallHasNoFriction) {
  for (auto const& [a, b] : {std::pair{1, 1}, {1, 2}, {1, 3}, {2, 3}}) {
    Trial trial(slabs, slope(a, b) + Settings{"parameters.N=64"});
    EXPECT_LT(abs(shown("c_f", 2 * stress_on_slabs(trial, a, b))), 2e-5) << a << '/' << b;
  }
}

SLOW_TEST(Slip, NorHasItIn3D) {
  Trial trial(
      slabs, {"parameters.c=1", "parameters.cz=c*z", "domain.min=[0, 0, 0]", "domain.max=[1, 1, 1]",
              "boundary.z=periodic", "initial.velocity=['2/sqrt(5)', '1/sqrt(5)', 0]"});
  EXPECT_LT(abs(shown("c_f", 2 * stress_on_slabs(trial, 1, 2, 1))), 5e-5);
}

SLOW_TEST(Slip, AnInviscidCylinderHasLittleDragAtRestOrTowed) {
  std::string const stream = R"toml(
    domain = { min = [-6, -4], max = [4, 4], spacing = "1/24" }
    fluid.viscosity = 0
    boundary.x = "periodic"
    time.end = 4)toml";
  Trial fixed(stream, {body("shape = 'circle', radius = 0.5"), "initial.velocity=[1, 0]"});
  Trial towed(stream, {body("shape = 'circle', radius = 0.5, position = ['-t', 0]")});
  EXPECT_NEAR(shown("fixed", 2 * fixed.mean_force(2)[0]), 0.03, 0.03);
  EXPECT_NEAR(shown("towed", 2 * towed.mean_force(2)[0]), 0.03, 0.03);
}

TEST(WallLaw, JoinsTheSublayerToTheSmoothAndTheRoughLaw) {
  for (double const y_plus : {0.1, 2.0})
    EXPECT_NEAR(friction_velocity(y_plus, y_plus, 1, 0), 1, 0.005) << y_plus;
  for (double const y_plus : {1e2, 1e3, 1e4, 1e5, 1e6, 1e7}) {
    EXPECT_NEAR(friction_velocity(log(y_plus) / 0.41 + 5.2, y_plus, 1, 0), 1, 0.005) << y_plus;
    EXPECT_NEAR(friction_velocity(log(10) / 0.41 + 8.5, 100 * y_plus, 1, 10 * y_plus), 1, 0.005);
  }
  for (float const reynolds : {0.0F, 1e-20F, 1.0F, 1e10F, 1e15F}) {
    for (float const roughness : {0.0F, 1e10F})
      EXPECT_LT(stress_over_linear(reynolds, roughness), 1 + reynolds + 1e-3);
  }
}

TEST(WallLaw, FollowsKaderForAScalar) {
  for (double const prandtl : {0.7, 7.0, 1000.0}) {
    WallShear<double> const shear(log(1000) / 0.41 + 5.2, 1, 1000, 1, 0);
    double const kader = 2.12 * log(1001 * prandtl) + square(3.85 * cbrt(prandtl) - 1.3);
    EXPECT_NEAR(ScalarLaw<double>(1, 1 / prandtl).transfer(shear, 1000, 1) * kader, 1, 0.01);
  }
  // In a liquid metal, conduction reaches far beyond the viscous sublayer.
  WallShear<double> const shear(log(50) / 0.41 + 5.2, 1, 50, 1, 0);
  EXPECT_NEAR(ScalarLaw<double>(1, 200).transfer(shear, 50, 1), 200.0 / 50, 0.1);
}

TEST(WallModel, GivesASideTheStressAndTheFluxOfTheLaw) {
  for (double const roughness : {0.0, 0.01}) {
    Trial trial(R"toml(
      domain = { min = [0, 0], max = [1, 1], cells = [16, 16] }
      fluid.viscosity = 1e-6
      boundary = { x = "periodic", ymax = { type = "wall", velocity = [-1, 0] } }
      initial.velocity = [1, 0]
      turbulence.wall_model = true
      numerics.precision = "double"
      scalar = [{ name = "c", diffusivity = 2e-7, boundary = { ymax = 1 } }]
      time = { end = 1, step = 0.001 })toml",
                {fmt::format("boundary.ymax.roughness={}", roughness)});
    double const y = 2.5 / 16;
    double const friction = sqrt((1 - trial.steps(1).diagnostics().mean_velocity[0]) / 0.001);
    EXPECT_NEAR(
        2 / friction,
        roughness > 0 ? log(y / roughness) / 0.41 + 8.5 : log(y * friction / 1e-6) / 0.41 + 5.2,
        0.005 * 2 / friction);
    double const kader = 2.12 * log(5 * y * friction / 1e-6) + square(3.85 * cbrt(5) - 1.3);
    double const flux = trial.diagnostics().fluxes[0];
    EXPECT_NEAR(flux * kader / friction, 1, 0.01);
    auto const c = trial.field(Quantity::scalar);
    EXPECT_NEAR(std::reduce(c.begin(), c.end()) / 256 / 0.001 / flux, 1, 0.01);
  }
}

SLOW_TEST(WallModel, GivesABodyTheSameAtAnySlopeAndSpeed) {
  Settings const modelled{"parameters.nu=1e-6", "turbulence.wall_model=true",
                          "scalar=[{ name = 'c', diffusivity = 1.4e-6, bodies = { a = 1 } }]"};
  WallShear<double> const law(1, 2.5, 1.0 / 48, 1e-6, 0);
  double const transfer = ScalarLaw<double>(1e-6, 1.4e-6).transfer(law, 2.5 / 48, 1e-6);
  for (auto const& [a, b] : {std::pair{0, 1}, {1, 2}, {1, 1}}) {
    for (Settings const& frame :
         {Settings{}, {"parameters.V=-0.9", "body.a.position=['V*t', 0]", "time.cfl=0.5"}}) {
      Trial trial(slabs, modelled + slope(a, b) + frame);
      EXPECT_NEAR(shown("stress", stress_on_slabs(trial, a, b) / law.transfer), 1, 0.08);
      double const flux = trial.diagnostics().fluxes[0] / (2 * std::hypot(a, b));
      EXPECT_NEAR(shown("flux", flux / transfer), 1, 0.12);
      auto const c = trial.field(Quantity::scalar);
      auto const distance = trial.field(Quantity::distance);
      double held = 0;
      for (std::size_t n = 0; n < c.size(); ++n) held += c[n] * openness(48.0 * distance[n]);
      EXPECT_NEAR(shown("held", held / square(48) / 0.25 / trial.diagnostics().fluxes[0]), 1, 0.1);
    }
  }
}

SLOW_TEST(WallModel, IsPlainNoSlipWhereTheGridResolvesTheWall) {
  std::string const channel = R"toml(
    domain = { min = [-2, -1.5], max = [4, 1.5], spacing = "1/16" }
    fluid.viscosity = 0.01
    boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow", y = "wall" }
    body = [{ name = "a", shape = "circle", radius = 0.5, position = [0, "0.2*sin(t)"] }]
    scalar = [{ name = "c", diffusivity = 0.01, bodies = { a = 1 }, boundary = { ymin = 1 } }]
    time.end = 2)toml";
  Trial plain(channel);
  Trial modelled(channel, {"turbulence.wall_model=true"});
  for (Quantity const quantity : {Quantity::pressure, Quantity::scalar})
    EXPECT_LT(largest_difference(plain.run().field(quantity), modelled.run().field(quantity)),
              1e-3);
  for (int const n : {0, 1})
    EXPECT_NEAR(modelled.diagnostics().fluxes[n] / plain.diagnostics().fluxes[n], 1, 1e-4);
}

}  // namespace
}  // namespace nuphar::detail
