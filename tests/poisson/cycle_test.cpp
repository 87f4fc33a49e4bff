// The quicker forms of a multigrid cycle must give what the plain one gives.
#include <gtest/gtest.h>

#include "nuphar/poisson/habit.hpp"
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
    Schedule<double> const schedule{{sweeps, 0.3}, coarse, coarse};
    for (int n = 0; n < 2; ++n) {
      multigrid.descend(medium, schedule);
      multigrid.ascend(medium, schedule);
    }
    z[quick] = multigrid.finest().z;
  }
  auto const largest = reduce_max(
      "difference", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return Vec<double, 2>{abs(z[1](I) - z[0](I)), abs(z[0](I))};
      });
  return largest[0] / largest[1];
}

template <class T, int D>
std::vector<MultigridLevel<T, D>> rough_levels(Grid<D> const& grid) {
  std::vector levels{MultigridLevel<T, D>(LevelGeometry<D>(partitioned(grid)))};
  levels[0].w = FaceField<T, D>("weights", levels[0].geometry.grid);
  BoxWeights<T, D> const box(grid, {Vec<bool, 2>{false, true}});
  assign(
      "weights", grid.corners(), levels[0].w, KOKKOS_LAMBDA(Index<D> I) {
        Index<D> const J = first_copy(grid, I);
        return vec<D>([&](auto j) { return box(I, j) * (1.5 + sin(J[0] + 0.4 * J[D - 1] * j)); });
      });
  assign(
      "r", grid.cells(), levels[0].r,
      KOKKOS_LAMBDA(Index<D> I) { return T(sin(0.01 * I[0] * I[1] + 1.7 * I[D - 1] + I[0])); });
  while (levels.back().cells.size() > 1) {
    auto const last = levels.back();
    levels.push_back(last.next());
    coarsen(last.geometry, last.w, levels.back(), levels.back().corners(), {});
  }
  return levels;
}

/// Gives the largest difference between a cycle in one fused launch and one of plain loops, as a
/// share of the largest result.
template <class T, int D>
double change_by_fusing(Grid<D> const& grid, int sweeps) {
  Schedule<T> const schedule{{sweeps, 0.3}, {2, 0.3}, coarse_sweeps<T, D>()};
  auto const together = rough_levels<T>(grid);
  fused("small levels", static_cast<int>(grid.cells().size()),
        SmallLevels<T, D, false>(together, schedule, {}));

  auto plain = rough_levels<T>(grid);
  for (std::size_t l = 1; l < plain.size(); ++l) restrict_to(plain[l], plain[l - 1].r, plain[l].r);
  for (auto level = plain.rbegin(); level != plain.rend(); ++level) {
    if (level != plain.rbegin())
      prolong_correction(level[-1], level[-1].cells, level[-1].w, *level, {});
    for (int k = 0; k < schedule(level->geometry).count; ++k) {
      level->halo(raw_field(level->z));
      relax(*level, level->cells, level->w, schedule(level->geometry).omega[k]);
      std::swap(level->z, level->spare);
    }
    level->halo(raw_field(level->z));
  }
  auto const expected = plain[0].z;
  auto const found = together[0].z;
  auto const largest = reduce_max(
      "difference", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return Vec<T, 2>{abs(found(I) - expected(I)), abs(expected(I))};
      });
  return largest[0] / largest[1];
}

TEST(Cycle, IsTheSameInOneLaunchAsInPlainLoops) {
  if (rank_count() > 1) GTEST_SKIP() << "The small levels lie on one rank.";
  // Odd counts leave narrow bricks, also where an axis wraps round.
  for (int const sweeps : {0, 3, 6}) {
    for (bool const wraps : {false, true}) {
      for (Index<2> const size : {Index<2>{201, 93}, {64, 3}, {2, 1}})
        EXPECT_LT((change_by_fusing<double, 2>({size, 1, {}, {false, wraps}}, sweeps)), 1e-12);
      for (Index<3> const size : {Index<3>{45, 30, 27}, {70, 68, 66}, {9, 1, 5}})
        EXPECT_LT((change_by_fusing<float, 3>({size, 1, {}, {false, wraps, wraps}}, sweeps)), 1e-4);
    }
  }
}

TEST(Habit, ExpectsTheCyclesThatTheSameSolveTookInBothOfTheLastTwoSteps) {
  Habit habit;
  for (auto const& solve : std::vector<std::vector<int>>{{6, 3}, {4}, {6, 2, 2}, {4, 4}}) {
    habit.start_solve();
    EXPECT_FALSE(habit.next_sweeps());
    for (int const sweeps : solve) habit.note(sweeps);
  }
  habit.start_solve();
  for (int const sweeps : {6, 2}) {
    EXPECT_EQ(habit.next_sweeps(), sweeps);
    habit.note(sweeps);
  }
  EXPECT_FALSE(habit.next_sweeps());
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
