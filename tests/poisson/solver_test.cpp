#include "nuphar/poisson/solver.hpp"

#include <gtest/gtest.h>
#include "support/labels.hpp"

namespace nuphar::detail {
namespace {

/// A product of waves that fits the sides: p is zero on fixed ones, and flat at closed ones.
template <int D>
struct Wave {
  Grid<D> grid;
  Vec<double, D> k;
  Vec<double, D> phase;

  Wave(Grid<D> const& g, FixedSides<D> const& fixed) : grid(g) {
    for (int j = 0; j < D; ++j) {
      k[j] = (fixed[j][0] == fixed[j][1] ? 2 : 1.5) * pi / grid.extent()[j];
      phase[j] = fixed[j][0] ? 0 : (grid.periodic[j] ? 1 : pi / 2);
    }
  }

  NUPHAR_INLINE double operator()(Index<D> const& I) const {
    return product<D>([&](auto j) { return std::sin(k[j] * grid.centre(I)[j] + phase[j]); });
  }
};

/// Repeatable noise from -1 to 1.
template <int D>
NUPHAR_INLINE double noise(Index<D> const& I) {
  std::uint64_t bits = 1;
  for (int j = 0; j < D; ++j) {
    bits = (bits + I[j]) * 0x9E3779B97F4A7C15U;
    bits ^= bits >> 29;
  }
  return static_cast<double>(bits % 2001) / 1000 - 1;
}

template <int D>
bool is_singular(FixedSides<D> const& fixed) {
  return fixed == FixedSides<D>{};
}

template <int D>
double error_of_wave(int n, FixedSides<D> const& fixed, Vec<bool, D> const& periodic = {}) {
  Grid<D> const grid{filled<D>(n), 1.0 / n, {}, periodic};
  Wave<D> const wave(grid, fixed);
  Medium<BoxWeights<double, D>> const medium{{grid, fixed}};
  PoissonSolver<double, D> solver(grid);
  solver.set_weights(medium);
  Field<double, D> const p("p", grid);
  double const factor = dot(wave.k, wave.k) * square(grid.spacing);
  auto const b = KOKKOS_LAMBDA(Index<D> I) { return Source<double>{factor * wave(I), {}}; };
  EXPECT_TRUE(solver.solve(p, medium, b, {0, 1e-11}, is_singular(fixed)).converged);
  return reduce_max(
      "error", grid.cells(), KOKKOS_LAMBDA(Index<D> I) { return std::abs(p(I) - wave(I)); });
}

template <int D>
void expect_second_order(FixedSides<D> const& fixed, Vec<bool, D> const& periodic = {}) {
  double const ratio = error_of_wave(20, fixed, periodic) / error_of_wave(40, fixed, periodic);
  EXPECT_NEAR(std::log2(ratio), 2, 0.1);
}

TEST(Poisson, IsSecondOrder) {
  expect_second_order<2>({});
  expect_second_order<2>({}, {true, true});
  expect_second_order<2>({Vec<bool, 2>{true, true}, {true, false}});
  expect_second_order<3>({Vec<bool, 2>{false, true}, {}, {}}, {false, false, true});
}

template <int D, class Weights, class Rhs>
double rms_residual(Grid<D> const& grid, Weights const& w, Field<double, D> const& p, Rhs const& b,
                    double left_out = 0) {
  double const squares = reduce(
      "residual", grid.cells(),
      KOKKOS_LAMBDA(Index<D> I) { return square(b(I).value - left_out - poisson(w, p, I)); });
  return std::sqrt(squares / static_cast<double>(grid.cells().size()));
}

/// Solves for a smooth and a rough source together, and checks the true residual.
template <int D, class Weights>
int cycles_with(Grid<D> const& grid, FixedSides<D> const& fixed, Weights const& w) {
  Medium<Weights> const medium{w};
  PoissonSolver<double, D> solver(grid);
  solver.set_weights(medium);
  Wave<D> const wave(grid, fixed);
  Field<double, D> const p("p", grid);
  auto const b = KOKKOS_LAMBDA(Index<D> I) { return Source<double>{wave(I) + noise(I), {}}; };
  SolveReport const report = solver.solve(p, medium, b, {0, 1e-6}, is_singular(fixed));
  auto const cells = static_cast<double>(grid.cells().size());
  EXPECT_LT(rms_residual(grid, w, p, b, report.imbalance / cells), 1.01e-6);
  return report.cycles;
}

template <int D>
int cycles_in(Grid<D> const& grid, FixedSides<D> const& fixed = {}) {
  return cycles_with(grid, fixed, BoxWeights<double, D>(grid, fixed));
}

SLOW_TEST(Poisson, CyclesDoNotGrowWithTheGrid) {
  for (FixedSides<3> const fixed : {FixedSides<3>{}, {Vec<bool, 2>{false, true}, {}, {}}}) {
    for (int const n : {32, 64, 128, 256}) {
      int const cycles = cycles_in<3>({filled<3>(n)}, fixed);
      std::printf("%d^3: %d cycles\n", n, cycles);
      EXPECT_LE(cycles, 8);
    }
  }
}

TEST(Poisson, TakesAnyCellCounts) {
  FixedSides<2> const open{Vec<bool, 2>{false, true}, {}};
  int const even = cycles_in<2>({{96, 64}});
  for (Index<2> const size : {Index<2>{97, 61}, {1000, 24}, {3, 257}, {129, 65}, {17, 1}}) {
    SCOPED_TRACE(size[0]);
    EXPECT_LE(cycles_in<2>({size}), 2 * even);
    EXPECT_LE(cycles_in<2>({size}, open), 2 * even);
    EXPECT_LE(cycles_in<2>({.size = size, .periodic = {true, true}}), 2 * even);
  }
  for (Index<3> const size : {Index<3>{50, 30, 7}, {33, 65, 1}, {2, 3, 200}}) {
    EXPECT_LE(cycles_in<3>({.size = size, .periodic = {true, false, true}}), 2 * even);
  }
}

/// A start that is good enough gets a light cycle, which must not leave the residual over the
/// target.
template <int D>
void expect_polish_to_hold(Grid<D> const& grid, double rough) {
  Medium<BoxWeights<double, D>> const medium{{grid, {}}};
  Wave<D> const wave(grid, {});
  auto const b = KOKKOS_LAMBDA(Index<D> I) {
    return Source<double>{wave(I) + rough * (I[0] % 2 == 0 ? 1 : -1) * noise(I / 2), {}};
  };
  PoissonSolver<double, D> solver(grid);
  solver.set_weights(medium);
  Field<double, D> const p("p", grid);
  auto const residual = [&] { return rms_residual(grid, medium.weights, p, b); };
  double const target = 1.001 * residual();
  SolveReport const report = solver.solve(p, medium, b, {0, target}, true);
  EXPECT_TRUE(report.converged);
  EXPECT_LE(residual(), report.residual * 1.001);
  EXPECT_LT(residual(), 0.8 * target);
}

TEST(Poisson, ImprovesAStartThatIsGoodEnough) {
  for (double const rough : {0.0, 1.0, 100.0}) {
    expect_polish_to_hold<2>({{96, 70}}, rough);
    expect_polish_to_hold<3>({.size = {40, 30, 22}, .periodic = {false, true, false}}, rough);
  }
}

struct ChangingSource {
  double size;

  NUPHAR_INLINE Source<double> operator()(Index<2> const& I) const { return {size * noise(I), {}}; }
};

TEST(Poisson, GivesTheSameBitsIfItAnticipatesCycles) {
  using Weights = BoxWeights<double, 2>;
  // The first grid has large levels on a GPU too. In the second, the descent takes sweeps.
  for (Index<2> const size : {on_gpu ? Index<2>{1900, 1200} : Index<2>{96, 64}, {14, 12}}) {
    Grid<2> const grid = partitioned(Grid<2>{.size = size, .periodic = {false, true}});
    Medium<Weights> const medium{{grid, {}}};
    auto const solution = [&](bool anticipates) {
      PoissonGrid<double, 2> own{grid, Multigrid<double, 2>(grid)};
      own.set_weights(medium);
      PoissonIteration<double, 2> iteration(false, anticipates);
      Field<double, 2> const p("p", grid);
      // Runs of equal changes form a habit, which the next run then breaks.
      for (int n = 0; n < 30; ++n) {
        ChangingSource const b{std::pow(10.0, -(n / 6 * 5 % 7)) * n};
        iteration.solve(
            GridSystem<double, 2, false, Medium<Weights>, ChangingSource>{own, p, medium, b},
            {0, 1e-5}, true);
      }
      return to_vector(grid.cells(), p);
    };
    EXPECT_TRUE(solution(true) == solution(false));
  }
}

/// Thin walls from each side in turn, which coarse levels cannot see.
struct Maze {
  NUPHAR_INLINE double operator()(Index<2> const& I, int j) const {
    return j == 0 && I[0] % 14 == 7 && (I[0] % 28 == 7 ? I[1] > 5 : I[1] < 58) ? 0 : 1;
  }
};

TEST(Poisson, ConvergesAroundThinWalls) {
  Grid<2> const grid{{96, 64}};
  EXPECT_LE(cycles_with<2>(grid, {}, ScaledWeights<double, 2, Maze>{{grid, {}}, {}}), 200);
}

}  // namespace
}  // namespace nuphar::detail
