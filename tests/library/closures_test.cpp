// A program's viscosities, sources and fields in the flow solver. These tests also run on several
// ranks.
#include <gtest/gtest.h>
#include <unistd.h>

#include "nuphar/simulation.hpp"
#include "support/labels.hpp"

namespace nuphar {
namespace {

using Flow = FlowView<double, 2>;
using Study = Simulation<double, 2>;

constexpr char const* stream = R"toml(
domain = { min = [-2, -1.5], max = [3, 1.5], spacing = 0.125 }
fluid.viscosity = 0.05
boundary = { xmin = { type = "inflow", velocity = [1, 0] }, xmax = "outflow", y = "wall" }
body = [{ name = "rod", shape = "circle", radius = 0.5, position = [0, 0.1] }]
scalar = [{ name = "heat", diffusivity = 0.02, initial = 300, bodies = { rod = 301 } }]
numerics.tolerance = 1e-12
time = { end = 0.2, step = 0.01 }
)toml";

constexpr char const* box = R"toml(
domain = { min = [0, 0], max = ["2 * pi", "2 * pi"], cells = [16, 16] }
fluid.viscosity = 0.01
boundary = { x = "periodic", y = "periodic" }
scalar = [{ name = "a", diffusivity = 0.01 }, { name = "b", diffusivity = 0.01 }]
time.end = 1
)toml";

Study& finished(Study&& flow) {
  while (!flow.finished()) flow.step();
  return flow;
}

double drag(Study&& flow) { return finished(std::move(flow)).force("rod")[0]; }

struct Constant {
  double value;
  KOKKOS_INLINE_FUNCTION double operator()(Flow const& /*flow*/, Index<2> /*I*/) const {
    return value;
  }
};

TEST(Closures, AUniformViscosityGivesTheLoadsOfTheCasesOwn) {
  double const plain = drag(Study(Case::parse(stream)));
  Case const inviscid = Case::parse(stream, {"fluid.viscosity=0"});
  EXPECT_NEAR(drag(Study(inviscid, with_viscosity(Constant{0.05}))) / plain, 1, 2e-3);
  EXPECT_THROW(Study(inviscid, with_viscosity(Constant{-1})), Error);
  EXPECT_THROW(Study(inviscid, with_eddy_viscosity(Constant{NAN})), Error);
}

TEST(Closures, AViscosityLimitsTheStep) {
  auto const first_step = [](Study&& flow) { return flow.step(), flow.last_step(); };
  double const limit = square(2 * pi / 16) / (4 * 10);
  EXPECT_LT(first_step(Study(Case::parse(box), with_viscosity(Constant{10}))), limit);
  EXPECT_LT(first_step(Study(Case::parse(box), with_eddy_viscosity(Constant{10}))), limit);
}

struct OwnSmagorinsky {
  KOKKOS_INLINE_FUNCTION double operator()(Flow const& flow, Index<2> I) const {
    auto const g = velocity_gradient(flow.u, I);
    auto const strain = g + transpose(g);
    return square(0.17) * flow.grid.spacing * sqrt(trace(multiply(strain, strain)) / 2);
  }
};

SLOW_TEST(Closures, AnEddyViscosityActsAsABuiltInOne) {
  double const own = drag(Study(Case::parse(stream), with_eddy_viscosity(OwnSmagorinsky{})));
  EXPECT_NEAR(own, drag(Study(Case::parse(stream, {"turbulence.model=smagorinsky"}))), 1e-9);
  EXPECT_GT(abs(own - drag(Study(Case::parse(stream)))), 1e-4);
}

/// Gives the error of the reaction a -> b at the rate a^2, and the change in the total of both.
Vec<double, 2> errors_of_reaction(int steps) {
  Case const from = Case::parse(box, {"time.step=1/" + std::to_string(steps)});
  int const a = from.scalar("a");
  int const b = from.scalar("b");
  Field<double, 2> const start("start", from.grid<2>());
  start.fill(2);
  auto const loss = KOKKOS_LAMBDA(Flow const& flow, Index<2> I) {
    return -square(flow.scalar(a, I));
  };
  auto const gain = KOKKOS_LAMBDA(Flow const& flow, Index<2> I) { return -loss(flow, I); };
  Study run(from, with_initial_scalar("a", start), with_scalar_source("a", loss),
            with_scalar_source("b", gain));
  while (!run.finished()) run.step();
  Flow const flow = run.view();
  return reduce_max(
      "errors", flow.grid.cells(), KOKKOS_LAMBDA(Index<2> I) {
        return Vec<double, 2>{abs(flow.scalar(a, I) - 2.0 / 3),
                              abs(flow.scalar(a, I) + flow.scalar(b, I) - 2)};
      });
}

TEST(Closures, SourcesCoupleScalarsToSecondOrder) {
  auto const fine = errors_of_reaction(40);
  EXPECT_NEAR(std::log2(errors_of_reaction(20)[0] / fine[0]), 2, 0.15);
  EXPECT_LT(fine[1], 1e-13);
  EXPECT_THROW(Case::parse(box).scalar("c"), Error);
  EXPECT_THROW(Case::parse(box).grid<3>(), Error);
}

/// This shear has no divergence, and the second term is a gradient that the projection removes.
struct Shear {
  Grid<2> grid;
  double size;
  KOKKOS_INLINE_FUNCTION double operator()(Index<2> I, int j) const {
    auto const x = grid.face(I, j);
    return j == 0 ? size * (sin(x[1]) + cos(x[0])) : 0;
  }
};

double error_of_shear(Flow const& flow, double size) {
  return reduce_max(
      "error", flow.grid.cells(), KOKKOS_LAMBDA(Index<2> I) {
        return abs(flow.u(I - delta(1), 0) - size * sin(flow.grid.centre(I - delta(1))[1]));
      });
}

TEST(Closures, ANewVelocityIsProjectedAndRenewsTheStep) {
  Case const from = Case::parse(box);
  Grid<2> const grid = from.grid<2>();
  Study flow(from, with_initial_velocity(Shear{grid, 1}));
  EXPECT_LT(error_of_shear(flow.view(), 1), 1e-8);
  flow.step();
  flow.set_velocity(Shear{grid, 100});
  EXPECT_THROW(flow.set_velocity(Shear{grid, NAN}), Error);
  EXPECT_LT(error_of_shear(flow.view(), 100), 1e-6);
  flow.step();
  EXPECT_LT(flow.last_step(), 1.05 * grid.spacing / 100);
}

TEST(Closures, SettingTheSameVelocityChangesNoLoad) {
  Study flow(Case::parse(stream, {"boundary.xmax={ type = 'inflow', velocity = [1, 0] }"}));
  Study other(Case::parse(stream, {"boundary.xmax={ type = 'inflow', velocity = [1, 0] }"}));
  for (int n = 0; n < 3; ++n) {
    flow.set_velocity(flow.view().u);
    EXPECT_NEAR(flow.force("rod")[0], other.force("rod")[0], 1e-7);
    flow.step();
    other.step();
  }
}

struct ThinsWhenHot {
  KOKKOS_INLINE_FUNCTION double operator()(Flow const& flow, Index<2> I) const {
    return 0.05 * exp(300 - flow.scalar(0, I));
  }
};

TEST(Closures, ARunResumesToTheSameBits) {
  auto const folder = std::filesystem::path(testing::TempDir()) /
                      ("nuphar-closures-" + detail::from_root(std::to_string(getpid())));
  auto const make = [] {
    return Study(Case::parse(stream), with_viscosity(ThinsWhenHot{}),
                 with_eddy_viscosity(ThinsWhenHot{}), with_scalar_source("heat", ThinsWhenHot{}));
  };
  EXPECT_EQ(make().run({.out = folder, .steps = 7, .quiet = true}), 0);
  Study resumed = make();
  EXPECT_EQ(resumed.run({.out = folder, .quiet = true, .resume = true}), 0);
  EXPECT_EQ(resumed.force("rod")[0], drag(make()));
  detail::wait_for_ranks();
  detail::as_root([&] { remove_all(folder); });
}

}  // namespace
}  // namespace nuphar
