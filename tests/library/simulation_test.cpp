// The solver with a program's closures in it, against the same things given by a case file.
#include "nuphar/simulation.hpp"

#include <gtest/gtest.h>
#include <unistd.h>
#include "support/labels.hpp"

namespace nuphar {
namespace {

using Number = Dual<double, 2>;

constexpr char const* channel = R"toml(
parameters = { a = 1, b = 1 }
domain = { min = [-2, -1.5], max = [4, 1.5], spacing = 0.1 }
fluid = { viscosity = "0.05*b", acceleration = ["0.1*a*y*(1 + t)", 0] }
boundary.xmin = { type = "inflow", velocity = ["1 + 0.2*a*t*y", "0.1*b*t"] }
boundary.xmax = "outflow"
initial.velocity = ["1 + 0.1*a*y", 0]
numerics = { precision = "double", convection = "central", tolerance = 1e-12 }
time = { end = 0.3, step = 0.01 }
[[body]]
name = "egg"
shape = "sdf"
distance = "(x/(0.7*b))^2 + (y/0.45)^2 - 1"
position = [0.013, "0.2*a*t^2"]
rotation = "0.5*b*t"
[[body]]
name = "rod"
shape = "circle"
radius = 0.4
position = ["2 + 0.03*a", "0.1*b*t"]
)toml";

template <class T>
Vec<T, 4> loads_at_end(Simulation<T, 2>& flow) {
  while (!flow.finished()) flow.step();
  return {flow.force("egg")[0], flow.force("egg")[1], flow.moment("egg")[2], flow.force("rod")[0]};
}

Vec<double, 4> from_file(double a, double b, std::string const& grid) {
  Simulation<double, 2> flow(Case::parse(
      channel, {"parameters.a=" + std::to_string(a), "parameters.b=" + std::to_string(b), grid}));
  return loads_at_end(flow);
}

Vec<Number, 4> from_closures(Number const& a, Number const& b, std::string const& boxes) {
  auto const push = KOKKOS_LAMBDA(FlowView<Number, 2> const& flow, Index<2> I, int i) {
    return i == 0 ? 0.1 * a * flow.grid.face(I, 0)[1] * (1 + flow.time) : 0;
  };
  auto const central = KOKKOS_LAMBDA(Number /*behind*/, Number ahead) { return ahead / 2; };
  auto const egg = KOKKOS_LAMBDA(Vec<Number, 2> x) {
    return square(x[0] / (0.7 * b)) + square(x[1] / 0.45) - 1;
  };
  auto const inflow = KOKKOS_LAMBDA(Vec<double, 2> x, double t) {
    return Vec<Number, 2>{1 + 0.2 * a * t * x[1], 0.1 * b * t};
  };
  auto const sway = [=](double t) {
    return Motion<Number>{
        {0.013, 0.2 * a * t * t, 0}, {0, 0.4 * a * t, 0}, {0, 0, 0.5 * b * t}, {0, 0, 0.5 * b}};
  };
  auto const drift = [=](double t) {
    return Motion<Number>{{2 + 0.03 * a, 0.1 * b * t, 0}, {0, 0.1 * b, 0}};
  };
  Case const altered = Case::parse(
      channel, {"fluid={ viscosity = 1 }", "numerics.convection=quick", "body.egg.distance=1",
                "boundary.xmin.velocity=[1, 0]", "initial.velocity=[1, 0]", boxes});
  Grid<2> const grid = altered.grid<2>();
  auto const start = KOKKOS_LAMBDA(Index<2> I, int j) {
    return j == 0 ? 1 + 0.1 * a * grid.face(I, 0)[1] : 0;
  };
  Simulation<Number, 2> flow(altered, with_motion("egg", sway), with_source(push),
                             with_limiter(central), with_shape("egg", egg),
                             with_boundary("xmin", inflow), with_motion("rod", drift),
                             with_viscosity(0.05 * b), with_initial_velocity(start));
  return loads_at_end(flow);
}

SLOW_TEST(Extensions, GiveTheCaseFilesLoadsAndTheirDerivatives) {
  // The rod lies in the first box, and the egg crosses the borders of the second.
  for (std::string const boxes :
       {"refine=[]",
        "refine=[{ body = 'rod', level = 1 }, { min = [-1, -1], max = [0, 0.2], level = 1 }]"}) {
    auto const loads = from_closures(Number::variable(1, 0), Number::variable(1, 1), boxes);
    auto const plain = from_file(1, 1, boxes);
    // The loads have small kinks where faces open, so the differences must be short.
    auto const by_a = (from_file(1.000001, 1, boxes) - from_file(0.999999, 1, boxes)) / 2e-6;
    auto const by_b = (from_file(1, 1.000001, boxes) - from_file(1, 0.999999, boxes)) / 2e-6;
    for (int k = 0; k < 4; ++k) {
      EXPECT_NEAR(loads[k].value, plain[k], 1e-7) << k << boxes;
      EXPECT_NEAR(loads[k].slope[0], by_a[k], 1e-4) << k << boxes;
      EXPECT_NEAR(loads[k].slope[1], by_b[k], 1e-4) << k << boxes;
    }
  }
}

TEST(Controls, BelongToOneSimulationAndOutlastAResume) {
  Case const pushed = Case::parse(R"toml(
    controls.g = 1
    domain = { min = [0, 0], max = [1, 1], cells = [8, 8] }
    fluid = { viscosity = 0.1, acceleration = ["g", 0] }
    boundary = { x = "periodic", y = "periodic" }
    body = [{ name = "a", shape = "circle", radius = 0.25, position = [0.5, 0.5] }]
    time = { end = 0.1, step = 0.01 })toml");
  Simulation<float, 2> steered(pushed);
  Simulation<float, 2> other(pushed);
  steered.set_control("g", -2);
  EXPECT_EQ(other.control("g"), 1);
  EXPECT_THROW(steered.set_control("h", 0), Error);
  std::string const out = testing::TempDir() + "nuphar-controls-" + std::to_string(getpid());
  steered.run({.out = out, .steps = 4, .overwrite = true, .quiet = true});
  other.step();
  EXPECT_GT(other.force("a")[0], 0);
  other.run({.out = out, .quiet = true, .resume = true});
  std::filesystem::remove_all(out);
  while (!steered.finished()) steered.step();
  EXPECT_EQ(other.control("g"), -2);
  EXPECT_EQ(other.force("a")[0], steered.force("a")[0]);
  EXPECT_LT(other.force("a")[0], 0);
}

std::vector<double> in_finest_box(Simulation<double, 2> const& flow) {
  auto const box = flow.boxes().back();
  return to_vector(
      box.grid.cells(), KOKKOS_LAMBDA(Index<2> I) { return box.u(I, 0); });
}

void speed_up(Simulation<double, 2>& flow) {
  auto const base = flow.view();
  flow.set_velocity(KOKKOS_LAMBDA(Index<2> I, int j) { return base.u(I, j) + 2; });
}

/// Gives what a Simulation prints when its closure takes the places of cells from this grid.
std::string warning_with_grid(Case const& from, Grid<2> const& grid) {
  auto const layered = KOKKOS_LAMBDA(FlowView<double, 2> const& /*flow*/, Index<2> I) {
    return square(grid.centre(I)[1]);
  };
  testing::internal::CaptureStderr();
  Simulation<double, 2> const flow(from, with_viscosity(layered));
  return testing::internal::GetCapturedStderr();
}

TEST(Extensions, AreWarnedOfTheBaseGridInRefinedCases) {
  Case const plain = Case::parse(channel, {"body=[]"});
  Case const refined =
      Case::parse(channel, {"body=[]", "refine=[{ min = [0, 0], max = [1, 1], level = 1 }]"});
  EXPECT_NE(warning_with_grid(refined, refined.grid<2>()).find("flow.grid"), std::string::npos);
  EXPECT_EQ(warning_with_grid(refined, {{7, 5}}), "");
  EXPECT_EQ(warning_with_grid(plain, plain.grid<2>()), "");
}

TEST(Extensions, ChangeTheVelocityOfAllBoxes) {
  Simulation<double, 2> flow(Case::parse(R"toml(
domain = { min = [0, 0], max = [8, 8], spacing = 0.25 }
fluid.viscosity = 0.01
boundary = { x = "periodic", y = "periodic" }
initial.velocity = ["sin(2*pi*y)", 0]
refine = [{ min = [3, 0], max = [5, 8], level = 2 }]
time.end = 1
)toml"));
  auto const before = in_finest_box(flow);
  speed_up(flow);
  auto const after = in_finest_box(flow);
  for (std::size_t n = 0; n < before.size(); ++n) ASSERT_NEAR(after[n], before[n] + 2, 1e-7);
}

TEST(Extensions, RefuseWhatTheCaseLacks) {
  Case const flat = Case::parse(channel);
  EXPECT_THROW((Simulation<float, 3>(flat)), Error);
  EXPECT_THROW((Simulation<float, 2>(flat).force("wing")), Error);
  detail::Driver driver(flat, 2, false);
  EXPECT_THROW(driver.side("xmax"), Error);
  EXPECT_THROW(driver.body("../wing", true), Error);
  EXPECT_THROW(driver.add_field("pressure", 1), Error);
}

}  // namespace
}  // namespace nuphar
