#include "nuphar/immersed/fluid_regions.hpp"

#include <fmt/format.h>

#include <random>
#include <set>

#include "nuphar/flow/survey.hpp"
#include "support/flows.hpp"

namespace nuphar::detail {
namespace {

/// Gives a domain with random slabs and blocks in it, some of which cut it in two.
std::string random_maze(std::mt19937& random, int dimensions) {
  auto const list = [&](int least, int most) {
    std::vector<int> values(dimensions);
    for (int& value : values) value = std::uniform_int_distribution(least, most)(random);
    return values;
  };
  std::string text = fmt::format(
      "domain = {{ min = [{}], max = [{}], spacing = 1 }}\nfluid.viscosity = 1\ntime.end = 1\n",
      fmt::join(list(0, 0), ","), fmt::join(list(17, dimensions == 2 ? 90 : 36), ","));
  for (int j = 0; j < dimensions; ++j)
    text += fmt::format("boundary.{} = '{}'\n", "xyz"[j], random() % 2 == 0 ? "periodic" : "slip");
  for (int n = 0; n < 4; ++n) {
    auto size = n < 2 ? list(200, 200) : list(3, 24);
    size[random() % dimensions] = 3;
    text += fmt::format("[[body]]\nname = 'b{}'\nshape = 'box'\nsize = [{}]\nposition = [{}]\n", n,
                        fmt::join(size, ","), fmt::join(list(0, 17), ","));
  }
  return text;
}

/// Marks the fluid that can be reached from a cell, and expects it all to be in one region.
void flood(Grid<3> const& grid, SolidMask const& mask, FluidRegions& regions, Index<3> const& start,
           std::vector<bool>& reached) {
  for (std::vector<Index<3>> front{start}; !front.empty();) {
    Index<3> const I = front.back();
    front.pop_back();
    if (!grid.cells().contains(I) || reached[grid.cells().rank(I)] || !mask.is_fluid(I)) continue;
    reached[grid.cells().rank(I)] = true;
    ASSERT_EQ(regions.of(I), regions.of(start));
    for (int n = 0; n < 6; ++n) {
      int const j = n / 2;
      int const next = I[j] + 2 * (n % 2) - 1;
      front.push_back(with(I, j, grid.periodic[j] ? (next + grid.size[j]) % grid.size[j] : next));
    }
  }
}

SLOW_TEST(FluidRegions, AreThoseOfAFloodFill) {
  std::mt19937 random(7);
  int divided = 0;
  for (int trial = 0; trial < 40; ++trial) {
    std::string const text = random_maze(random, 2 + trial % 2);
    SCOPED_TRACE(text);
    detail::Setup const setup = setup_of(text);
    Refinement const refinement = plan_refinement(setup);
    Patch const& patch = refinement.first_patches()[0];
    SolidMask const mask(setup.grid, patch, setup.bodies, 0);
    FluidRegions regions(patch, mask);
    Region<3> const cells = setup.grid.cells();
    std::vector<bool> reached(cells.size());
    std::set<std::int64_t> numbers;
    for (std::int64_t n = 0; n < cells.size(); ++n) {
      Index<3> const I = cells.cell(n);
      ASSERT_EQ(regions.of(I) >= 0, mask.is_fluid(I));
      if (reached[n] || !mask.is_fluid(I)) continue;
      ASSERT_TRUE(numbers.insert(regions.of(I)).second);
      flood(setup.grid, mask, regions, I, reached);
    }
    divided += int{numbers.size() > 1};
  }
  EXPECT_GT(divided, 10);
}

}  // namespace
}  // namespace nuphar::detail
