#include <gtest/gtest.h>

#include "nuphar/grid/tile_set.hpp"
#include "nuphar/nuphar.hpp"
#include "support/labels.hpp"

namespace nuphar::detail {
namespace {

template <int D>
void expect_each_cell_once(Index<D> const& size) {
  Grid<D> const grid{size};
  Field<float, D> const hits("hits", grid);
  for_each(
      "add", grid.cells(), KOKKOS_LAMBDA(Index<D> I) { hits(I) += 1; });
  assign(
      "add", grid.cells(), hits, KOKKOS_LAMBDA(Index<D> I) { return hits(I) + 10; });
  Region<D> const all = grid.cells().grown(ghosts);
  auto const right = KOKKOS_LAMBDA(Index<D> I) {
    return hits(I) == (grid.cells().contains(I) ? 11 : 0) ? 1.0 : 0.0;
  };
  EXPECT_EQ(reduce("count", all, right), static_cast<double>(all.size()));
}

TEST(Loops, VisitEachCellOnceAtLaunchLimits) {
  expect_each_cell_once<2>({2, 131072});
  expect_each_cell_once<2>({131072, 2});
  expect_each_cell_once<3>({3, 3, 300000});
  expect_each_cell_once<3>({3, 300000, 3});
  expect_each_cell_once<3>({67, 5, 7});
  expect_each_cell_once<3>({1, 1, 1});
  expect_each_cell_once<3>({4, 0, 4});
  expect_each_cell_once<2>({0, 0});
}

double sum_of_ones(Region<3> const& cells) {
  return reduce(
      "ones", cells, KOKKOS_LAMBDA(Index<3>) { return 1.0F; });
}

TEST(Loops, SumsOfFloatsAreExactPastTheirPrecision) {
  EXPECT_EQ(sum_of_ones({{}, {512, 256, 256}}), 33'554'432);
  EXPECT_EQ(sum_of_ones({{}, {0, 5, 5}}), 0);
}

SLOW_TEST(Loops, CountPast32Bits) {
  EXPECT_EQ(sum_of_ones({{}, {1291, 1291, 1291}}), 2'151'685'171.0);
}

double largest_with_nan_at(Index<2> const& place) {
  return reduce_max(
      "largest", Region<2>{{}, {300, 70}},
      KOKKOS_LAMBDA(Index<2> I) { return I == place ? NAN : -1.0 - I[0]; });
}

TEST(Loops, MaximumKeepsNan) {
  EXPECT_EQ(largest_with_nan_at({-1, -1}), -1);
  for (Index<2> const place : {Index<2>{0, 0}, {150, 33}, {299, 69}}) {
    EXPECT_TRUE(std::isnan(largest_with_nan_at(place)));
  }
}

Vec<double, 3> largest_components() {
  return reduce_max(
      "largest", 1000, KOKKOS_LAMBDA(int n) {
        return Vec<float, 3>{-float(n), float(n % 7), n == 500 ? NAN : 0};
      });
}

TEST(Loops, MaximumOfAVecIsTakenForEachComponent) {
  auto const largest = largest_components();
  EXPECT_EQ(largest[0], 0);
  EXPECT_EQ(largest[1], 6);
  EXPECT_TRUE(std::isnan(largest[2]));
}

template <int D>
void expect_tiles_to_split(Grid<D> const& grid) {
  TileSet<D> set(grid.corners());
  auto const wanted = KOKKOS_LAMBDA(Index<D> tile) { return (tile[0] + 2 * tile[D - 1]) % 3 == 0; };
  set.select(wanted);
  Field<int, D> const marks("marks", grid);
  for_each(
      "inside", Inside<D>{grid.cells(), set.tiles()}, KOKKOS_LAMBDA(Index<D> I) { marks(I) += 1; });
  for_each(
      "outside", Outside<D>{grid.cells(), set.tiles()},
      KOKKOS_LAMBDA(Index<D> I) { marks(I) += 10; });
  auto const wrong = KOKKOS_LAMBDA(Index<D> I) {
    int const mark = wanted(vec<D>([&](auto j) { return I[j] / tile_edge; })) ? 1 : 10;
    return marks(I) == (grid.cells().contains(I) ? mark : 0) ? 0.0 : 1.0;
  };
  EXPECT_EQ(reduce("count", grid.corners(), wrong), 0);
}

TEST(Loops, InsideAndOutsideTilesMakeUpTheRegion) {
  expect_tiles_to_split<2>({{61, 32}});
  expect_tiles_to_split<3>({{40, 9, 27}});
}

void expect_wrapped_ghosts(Grid<3> const& grid) {
  Field<double, 3> const p("p", grid);
  auto const code = KOKKOS_LAMBDA(Index<3> I) {
    return static_cast<double>(grid.cells().rank(
        vec<3>([&](auto j) { return (I[j] + 2 * grid.size[j]) % grid.size[j]; })));
  };
  assign("code", grid.cells(), p, code);
  exchange_ghosts(grid, p);
  auto const error = KOKKOS_LAMBDA(Index<3> I) { return abs(p(I) - code(I)); };
  EXPECT_EQ(reduce_max("error", grid.cells().grown(ghosts), error), 0);
}

TEST(Ghosts, WrapAroundWithTheirCorners) {
  expect_wrapped_ghosts({.size = {5, 4, 3}, .periodic = {true, true, true}});
  expect_wrapped_ghosts({.size = {1, 2, 9}, .periodic = {true, true, true}});
}

SLOW_TEST(Layout, OffsetsAreExactPast32Bits) {
  for (int const n : {895, 1291}) {
    Region<3> const cells{{}, filled<3>(n)};
    Layout<3> const layout(cells, on_gpu);
    std::int64_t const big = n;
    Index<3> const last = filled<3>(n - 1);
    EXPECT_EQ(cells.size(), big * big * big);
    EXPECT_EQ(cells.rank(last), cells.size() - 1);
    EXPECT_TRUE(cells.cell(cells.size() - 1) == last);
    EXPECT_EQ(layout.stride[2], layout.stride[1] * (n + 4));
    EXPECT_EQ(layout.offset(last), (big - 1) * (1 + layout.stride[1] + layout.stride[2]));
    EXPECT_GE(layout.origin + layout.offset(filled<3>(-2)), 0);
    EXPECT_LT(layout.origin + layout.offset(filled<3>(n + 1)), layout.span);
    EXPECT_GT(3 * layout.span, std::int64_t{1} << 31);
  }
}

/// One byte a value keeps this within 2.3 GB.
void expect_distinct_ends() {
  Grid<3> const grid{filled<3>(895)};
  FaceField<char, 3> const u("u", grid);
  Region<3> const top = grid.cells().along(2, 894, 895);
  assign(
      "mark", top, u, KOKKOS_LAMBDA(Index<3>) {
        return Vec<char, 3>{1, 2, 4};
      });
  auto const total = KOKKOS_LAMBDA(Index<3> I) { return 1.0 * (u(I, 0) + u(I, 1) + u(I, 2)); };
  EXPECT_EQ(reduce("top", top, total), 7.0 * 895 * 895);
  EXPECT_EQ(reduce("rest", grid.cells().along(2, 0, 894), total), 0);
}

SLOW_TEST(Layout, AFieldHoldsMoreThanTwoBillionValues) {
  if (available_memory() < 3'000'000'000) GTEST_SKIP() << "needs 3 GB of memory";
  expect_distinct_ends();
}

}  // namespace
}  // namespace nuphar::detail
