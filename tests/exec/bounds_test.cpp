#define NUPHAR_CHECK_BOUNDS 1

#include <gtest/gtest.h>

#include "nuphar/nuphar.hpp"

namespace nuphar {
namespace {

std::string complaint(auto const& work) {
  try {
    work();
  } catch (Error const& error) {
    return error.what();
  }
  return "none";
}

void reach(int cells) {
  Grid<2> const grid{{8, 4}};
  Field<float, 2> const p("p", grid);
  for_each(
      "far reach", grid.cells().along(0, 5, 6),
      KOKKOS_LAMBDA(Index<2> I) { p(I + cells * delta(1)) = 1; });
}

void read_table(int count) {
  Table<int> const table({1, 2, 3});
  reduce(
      "look up", count, KOKKOS_LAMBDA(int i) { return table[i]; });
}

TEST(Bounds, AFaultNamesItsKernelAndIndex) {
  EXPECT_EQ(
      complaint([] { reach(3); }),
      "kernel 'far reach' went out of bounds at index (5, 6). Keep within (-2, -2) to (9, 5).");
  EXPECT_EQ(complaint([] { reach(2); }), "none");
  EXPECT_EQ(complaint([] { read_table(4); }),
            "kernel 'look up' went out of bounds at index (3). Keep within (0) to (2).");
}

TEST(Bounds, TheHostReadsTablesAndIsRefusedGpuMemory) {
  EXPECT_EQ(Table<int>({4, 5})[1], 5);
  Array<int> const array("array", 2);
  EXPECT_EQ(complaint([&] { array[0] = 1; }) != "none", on_gpu);
  EXPECT_NE(complaint([&] { array.copy_from({1}); }), "none");
}

}  // namespace
}  // namespace nuphar
