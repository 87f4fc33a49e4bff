// Transported scalars, against exact solutions and invariants.
#include <algorithm>
#include <numeric>

#include "nuphar/flow/probing.hpp"
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

std::string const square_box = R"toml(
parameters.N = 64
domain = { min = [-1, -1], max = [1, 1], spacing = "2/N" }
fluid.viscosity = 0.001
time.end = 2
)toml";

std::string scalar(std::string const& keys) { return "scalar=[{ name = 'c', " + keys + " }]"; }

std::string const wrapped = "boundary={ x = 'periodic', y = 'periodic' }";
std::string const swirl =
    "initial.velocity=['cos(pi*x/2)*sin(pi*y/2)', '-sin(pi*x/2)*cos(pi*y/2)']";

/// The sum of the scalar over the fluid. A cell's share of fluid is the mean of its faces' shares.
double total(Trial& trial) {
  auto const c = trial.field(Quantity::scalar);
  HostScene const scene = trial.flow().bodies().arrangement().scene();
  Grid<3> const& grid = trial.setup().grid;
  double const h = grid.spacing;
  double amount = 0;
  for (int n = 0; n < std::ssize(c); ++n) {
    for (int face = 0; face < 4; ++face) {
      int const j = face / 2;
      Wall const wall =
          scene.nearest(grid.face(grid.cells().cell(n) + face % 2 * delta(j), j), 2 * h);
      amount += c[n] * face_openness(wall.distance / h, wall.normal, j) / 4;
    }
  }
  return square(h) * amount;
}

void expect_within(Trial& trial, double low, double high, double slack) {
  auto const [least, most] = std::ranges::minmax(trial.field(Quantity::scalar));
  EXPECT_GT(least, low - slack);
  EXPECT_LT(most, high + slack);
}

TEST(Scalars, DriftAndDiffuseToSecondOrder) {
  auto const error = [](int cells) {
    Trial trial(
        square_box,
        {fmt::format("parameters.N={}", cells), wrapped, "initial.velocity=[1, -0.5]", "time.end=1",
         scalar("diffusivity = 0.01, initial = 'sin(pi*x)*sin(pi*y)', source = '2*t'")});
    auto const c = trial.run().field(Quantity::scalar);
    double sum = 0;
    for (int n = 0; n < std::ssize(c); ++n) {
      Vec3 const x = trial.setup().grid.centre(trial.setup().grid.cells().cell(n));
      sum += abs(c[n] - 1 - exp(-0.02 * pi * pi) * sin(pi * (x[0] - 1)) * sin(pi * (x[1] + 0.5)));
    }
    return sum / square(cells);
  };
  EXPECT_LT(error(64), 1e-3);
  EXPECT_GT(shown("order", std::log2(error(32) / error(64))), 1.9);
}

SLOW_TEST(Scalars, StayBoundedAndKeepTheirTotal) {
  for (Settings const& flow : {Settings{swirl}, Settings{wrapped, "initial.velocity=[1, 0]"},
                               Settings{swirl, "turbulence.model=smagorinsky"}}) {
    for (auto const& [precision, round_off] : {std::pair{"single", 1e-6}, {"double", 1e-13}}) {
      Trial trial(square_box,
                  flow + Settings{fmt::format("numerics.precision={}", precision), "time.end=6",
                                  scalar("diffusivity = 0, initial = 'hypot(x - 0.4, y) < 0.3'")});
      double const first = total(trial);
      while (!trial.clock().finished()) expect_within(trial.run(trial.time() + 0.2), 0, 1, 3e-5);
      EXPECT_NEAR(total(trial) / first, 1, round_off) << flow.back();
    }
  }
}

SLOW_TEST(Scalars, KeepTheirTotalAroundAnInsulatedBody) {
  std::pair<char const*, double> const cases[]{
      {"shape = 'circle', radius = 0.25, position = [-0.3, 0]", 0.001},
      {"shape = 'circle', radius = 0.25, position = ['0.5*sin(2*t)', 0]", 0.005},
      {"shape = 'circle', radius = 0.25, position = ['-0.5*cos(2*t)', '0.5*sin(2*t)']", 0.005},
      {"shape = 'box', size = [1.2, 0.15], rotation = '2*t'", 0.005}};
  for (auto const& [keys, slack] : cases) {
    for (char const* start :
         {"0, initial = 'x > 0.1'", "0.002, initial = 'exp(-20*((x - 0.45)^2 + y^2))'"}) {
      Trial trial(square_box,
                  {swirl, body(keys), "time.end=6", scalar(std::string("diffusivity = ") + start)});
      double const first = total(trial);
      double drift = 0;
      while (!trial.clock().finished())
        drift = max(drift, abs(total(trial.run(trial.time() + 0.5)) / first - 1));
      EXPECT_LT(shown("drift", drift), slack) << keys << start;
      expect_within(trial, 0, 1, 1e-4);
    }
  }
}

SLOW_TEST(Scalars, DoNotPassAnInsulatedPlate) {
  Trial trial(square_box, {body("shape = 'box', size = [0, 2]"),
                           scalar("diffusivity = 0.1, initial = 'x > 0.3'")});
  EXPECT_EQ(Probing(trial.setup(), trial.run().flow(), {{-0.1, 0, 0}}).values(Quantity::scalar)[0],
            0);
}

SLOW_TEST(Scalars, ConductBetweenSidesAndBetweenBodies) {
  Trial slab(square_box,
             {"parameters.N=16", "time.end=4",
              scalar("diffusivity = 2, source = 1, boundary = { ymin = 3, ymax = 1 }")});
  EXPECT_NEAR(slab.run().diagnostics().fluxes[0], 4 - 2, 1e-3);
  EXPECT_NEAR(slab.diagnostics().fluxes[1], -4 - 2, 1e-3);

  Trial ring(square_box, {body("shape = 'circle', radius = 0.4 }, { name = 'b', shape = 'circle', "
                               "radius = 0.9, invert = true"),
                          scalar("diffusivity = 0.2, bodies = { a = 1, b = 0 }")});
  double const flux = 0.2 * 2 * pi / log(2.25);
  EXPECT_NEAR(shown("flux over exact", ring.run().diagnostics().fluxes[0] / flux), 1, 0.005);
  EXPECT_NEAR(ring.diagnostics().fluxes[1] / flux, -1, 0.005);
  EXPECT_NEAR(Probing(ring.setup(), ring.flow(), {{0.42, 0, 0}}).values(Quantity::scalar)[0],
              log(0.9 / 0.42) / log(2.25), 0.01);
}

SLOW_TEST(Scalars, CarryOffWhatABodyGivesAndLeaveTheFlowAsItIs) {
  Settings const stream{
      "domain.max=[2, 1]", "fluid.viscosity=0.02", "time.end=12",
      body("shape = 'circle', radius = 0.25"),
      "boundary={ xmin = { type = 'inflow', velocity = [1, 0] }, xmax = 'outflow' }"};
  Trial trial(square_box,
              stream + Settings{scalar("diffusivity = 0.02, boundary.xmin = 0, bodies.a = 1")});
  auto const c = trial.run().field(Quantity::scalar);
  auto const u = trial.field(Quantity::velocity);
  double carried = 0;
  for (std::size_t n = 95; n < c.size(); n += 96) carried += c[n] * u[3 * n] / 32;
  EXPECT_NEAR(carried / trial.diagnostics().fluxes[1], 1, 0.003);
  EXPECT_EQ(largest_difference(u, Trial(square_box, stream).run().field(Quantity::velocity)), 0);
}

TEST(Scalars, AStableLayerStaysAtRestAndSwingsAtItsFrequency) {
  Settings const layer{
      "fluid={ viscosity = 0, gravity = [0, -2] }",
      scalar("diffusivity = 0, initial = '3 + y', expansion = 0.5, reference = 2")};
  // The layer's weight is that of a pressure y + y^2/2.
  Trial still(square_box, layer + Settings{body("shape = 'circle', radius = 0.4")});
  EXPECT_NEAR(still.run().load().force[1] / (pi * 0.16), -1, 0.01);
  EXPECT_LT(still.diagnostics().outgoing_speed, 0.01);
  // A standing wave at 45 degrees has a frequency of N / sqrt(2), and this is a quarter of its
  // period.
  Trial wave(
      square_box,
      layer +
          Settings{
              "initial.velocity=['0.01*cos(pi*x/2)*sin(pi*y/2)', '-0.01*sin(pi*x/2)*cos(pi*y/2)']",
              "time.end=pi/sqrt(2)"});
  double const energy = wave.diagnostics().kinetic_energy;
  EXPECT_LT(wave.run().diagnostics().kinetic_energy, 1e-3 * energy);
}

}  // namespace
}  // namespace nuphar::detail
