// The quicker forms of a multigrid cycle must give what the plain one gives.
#include <gtest/gtest.h>

#include "nuphar/poisson/multigrid.hpp"

namespace nuphar::detail {
namespace {

/// Closes some faces within a region, and narrows others.
struct Obstacles {
  Region<3> cells;

  NUPHAR_INLINE double operator()(Index<3> const& I, int j) const {
    return cells.contains(I) ? max(sin(0.3 * I[0] + 0.5 * I[1] * j + 0.2 * I[2]), 0.0) : 1;
  }
};

struct PairingMedium : Medium<ScaledWeights<double, 3, Obstacles>> {
  static constexpr bool can_pair = true;
  bool pairs_sweeps;
  Region<3> obstacles = weights.factor.cells;

  void around_band(Region<3> const& region, auto const& visit) const {
    visit(Outside<3>{region, {}}, weights.box);
    visit(overlap(region, obstacles.grown(2)), weights);
  }
};

/// Gives the largest difference between a plain cycle and one with pairs of sweeps, or else with a
/// table, as a share of the largest result.
double change_of_cycle(Grid<3> const& grid, FixedSides<3> const& fixed, int sweeps, bool pairs) {
  Sweeps<double> const coarse = coarse_sweeps<double, 3>();
  Vec<Field<double, 3>, 2> z;
  for (int quick = 0; quick < 2; ++quick) {
    PairingMedium const medium{{{{grid, fixed}, {{{8, 8, 8}, {16, 16, 16}}}}}, quick == 1 && pairs};
    Multigrid<double, 3> multigrid(grid);
    multigrid.set_weights(medium.weights, grid.corners(), false);
    if (quick == 1 && !pairs) multigrid.tabulate_smallest();
    assign(
        "r", grid.cells(), multigrid.finest().r,
        KOKKOS_LAMBDA(Index<3> I) { return sin(0.01 * I[0] * I[1] + 1.7 * I[2] + I[0]); });
    // The second cycle meets all that the first has left in the ghosts.
    for (int n = 0; n < 2; ++n) multigrid.cycle(medium, {{sweeps, 0.3}, coarse, coarse});
    z[quick] = multigrid.finest().z;
  }
  auto const largest = reduce_max(
      "difference", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return Vec<double, 2>{abs(z[1](I) - z[0](I)), abs(z[0](I))};
      });
  return largest[0] / largest[1];
}

TEST(Cycle, IsTheSameWithPairsOfSweeps) {
  // On a GPU, a smaller grid would be one of the small levels, which have no pairs.
  Index<3> const size = on_gpu ? Index<3>{122, 75, 62} : Index<3>{42, 31, 26};
  FixedSides<3> const some{Vec<bool, 2>{false, true}, {true, false}, {}};
  EXPECT_LT(change_of_cycle(partitioned(Grid<3>{size}), some, 4, true), 1e-13);
  EXPECT_LT(change_of_cycle(partitioned(Grid<3>{size, 1, {}, {true, false, true}}), {}, 3, true),
            1e-13);
  EXPECT_LT(change_of_cycle(partitioned(Grid<3>{size, 1, {}, {true, true, true}}), {}, 2, true),
            1e-13);
}

TEST(Cycle, IsTheSameIfTheSecondLevelReadsNoWeightsAwayFromObstacles) {
  Index<3> const size = on_gpu ? Index<3>{180, 164, 150} : Index<3>{42, 32, 26};
  FixedSides<3> const some{Vec<bool, 2>{false, true}, {true, false}, {}};
  EXPECT_LT(change_of_cycle(partitioned(Grid<3>{size, 1, {}, {false, false, true}}), some, 4, true),
            1e-13);
}

TEST(Cycle, IsTheSameWithATableForTheSmallestLevels) {
  FixedSides<3> const outflow{Vec<bool, 2>{false, true}, {}, {}};
  EXPECT_LT(change_of_cycle(partitioned(Grid<3>{{37, 20, 18}}), outflow, 4, false), 1e-13);
  EXPECT_LT(
      change_of_cycle(partitioned(Grid<3>{{12, 9, 8}, 1, {}, {true, true, false}}), {}, 4, false),
      1e-13);
}

}  // namespace
}  // namespace nuphar::detail
