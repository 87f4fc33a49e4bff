// The programs in cases/operators.
#include <cmath>
#include <sstream>

#include "support/program.hpp"

namespace nuphar::detail {
namespace {

class Example : public Cli {
 protected:
  /// Runs a program, and gives its `name = value` lines.
  std::map<std::string, double> results(std::string const& program,
                                        std::string const& arguments = "") {
    Outcome const outcome = launch(program, arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::fputs(outcome.out.c_str(), stdout);
    std::istringstream lines(outcome.out);
    std::map<std::string, double> values;
    for (std::string name, equals, value; lines >> name >> equals >> value;)
      values[name] = std::stod(value);
    return values;
  }
};

SLOW_TEST_F(Example, Divergence) {
  auto const r = results("divergence", "37");
  EXPECT_EQ(r.at("error_2d") + r.at("error_3d"), 0);
  EXPECT_EQ(r.at("product_3d"), 6);
  EXPECT_EQ(r.at("min_3d"), 1);
  EXPECT_EQ(r.at("max_2d"), 2);
}

SLOW_TEST_F(Example, Waves) { EXPECT_LT(results("waves").at("error"), 0.002); }

SLOW_TEST_F(Example, Heart) {
  auto const r = results("heart", "500");
  EXPECT_NEAR(r.at("mean_lv_pressure") / 33.878, 1, 0.002);
  EXPECT_NEAR(r.at("max_arterial_pressure") / 110.93, 1, 0.002);
  // Over so small a range the model is almost additive, so each kind of index sums to one.
  for (char const* kind : {"lv_pressure.first", "lv_pressure.total", "arterial_pressure.total"}) {
    double total = 0;
    for (auto const& [name, value] : r) total += contains(name, kind) ? value : 0;
    EXPECT_NEAR(total, 1, 0.08) << kind;
  }
}

SLOW_TEST_F(Example, BigTable) {
  auto const r = results("big_table");
  EXPECT_EQ(r.at("error_511") + r.at("error_1021") + r.at("error_1000000"), 0);
}

SLOW_TEST_F(Example, Channels) {
  auto const r = results("channels");
  EXPECT_EQ(r.at("mean_1"), 3.5);
  EXPECT_NEAR(r.at("mean_2"), r.at("mean_0") + 10, 1e-3);
  EXPECT_EQ(r.at("mean_3"), 959.5);
  EXPECT_EQ(r.at("mean_4"), 539.5);
  EXPECT_LT(r.at("unmixing_error"), 1e-6);
}

SLOW_TEST_F(Example, Likelihood) {
  auto const r = results("likelihood", "1000000");
  EXPECT_NEAR(r.at("mu"), 1, 0.03);
  EXPECT_NEAR(r.at("sigma"), 2, 0.015);
  EXPECT_LT(r.at("gradient_error"), 1e-7);
  EXPECT_LT(r.at("tail_gradient_error"), 1e-6);
}

SLOW_TEST_F(Example, HeatIsSecondOrder) {
  EXPECT_NEAR(results("heat").at("order"), 2, 0.05);
  EXPECT_TRUE(exists("out/heat/64/000007.vti"));
}

SLOW_TEST_F(Example, PoissonIsSecondOrder) { EXPECT_NEAR(results("poisson").at("order"), 2, 0.1); }

// The plateaus are those of the exact solution of Sod's Riemann problem.
SLOW_TEST_F(Example, ShockTubeIsOfFifthOrderAndFindsSodsPlateaus) {
  auto const r = results("shock_tube");
  EXPECT_NEAR(r.at("order"), 5, 0.2);
  EXPECT_NEAR(r.at("density_left") / 0.42632, 1, 0.005);
  EXPECT_NEAR(r.at("density_right") / 0.26557, 1, 0.005);
  EXPECT_NEAR(r.at("pressure") / 0.30313, 1, 0.005);
  EXPECT_NEAR(r.at("speed") / 0.92745, 1, 0.005);
}

SLOW_TEST_F(Example, CahnHilliardTakesNoMoreCyclesOnAFinerGrid) {
  auto const r = results("cahn_hilliard");
  EXPECT_NEAR(r.at("order"), 2, 0.1);
  EXPECT_LE(r.at("cycles_128"), r.at("cycles_32"));
}

SLOW_TEST_F(Example, MaxwellKeepsBFreeOfDivergence) {
  auto const r = results("maxwell");
  EXPECT_NEAR(r.at("order"), 2, 0.05);
  EXPECT_LT(r.at("divergence"), 1e-13);
}

SLOW_TEST_F(Example, ParticlesKeepTheMomentum) {
  auto const r = results("particles");
  EXPECT_NEAR(r.at("order"), 2, 0.1);
  EXPECT_LT(r.at("momentum_change"), 1e-14);
}

SLOW_TEST_F(Example, OwnClosureBalancesTheDrivingForce) {
  auto const r = results("own_closure");
  EXPECT_GT(r.at("order"), 1.5);
  EXPECT_NEAR(r.at("force_ratio"), 1, 0.005);
}

SLOW_TEST_F(Example, ActuatorDiscFollowsMomentumTheory) {
  EXPECT_NEAR(results("actuator_disc").at("disc_speed"), 0.8, 0.04);
  EXPECT_TRUE(
      contains(read("out/actuator_disc/fields/000001.vti").substr(0, 2000), "total_pressure"));
}

SLOW_TEST_F(Example, PulsatilePipeDeliversTheStrokeVolume) {
  auto const r = results("pulsatile_pipe");
  // On a radius of seven cells, the smoothing of the wall adds 0.6% to the inflow's area.
  EXPECT_NEAR(r.at("delivered_volume") / r.at("stroke_volume"), 1.006, 0.005);
  EXPECT_GT(r.at("peak_wall_force"), 0);
}

SLOW_TEST_F(Example, DragGradientMatchesDifferences) {
  EXPECT_LT(results("drag_gradient").at("largest_relative_gap"), 1e-3);
}

}  // namespace
}  // namespace nuphar::detail
