// Partitions and routes, for many ranks in one process.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "nuphar/grid/transfer.hpp"

namespace nuphar::detail {
namespace {

void each_random_partition(auto const& visit) {
  std::mt19937 random(7);
  auto const up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int trial = 0; trial < 60; ++trial) {
    Partition const partition({up_to(40), up_to(30), up_to(20)}, up_to(30));
    visit(partition, vec<3>([&](auto) { return up_to(2) == 1; }));
  }
}

TEST(Partition, GivesEachCellOneOwner) {
  each_random_partition([](Partition const& partition, Vec<bool, 3> const& /*periodic*/) {
    std::int64_t cells = 0;
    for (int rank = 0; rank < partition.parts(); ++rank) {
      Region<3> const part = partition.part(rank);
      cells += part.size();
      EXPECT_EQ(partition.owner(part.lower), rank);
      EXPECT_EQ(partition.owner(part.upper - filled<3>(1)), rank);
      for (int j = 0; j < 3; ++j) {
        EXPECT_GE(part.extent(j), min(2, partition.size()[j]));
        EXPECT_EQ(part.lower[j] % Partition::alignment, 0);
      }
    }
    EXPECT_EQ(cells, (Region<3>{{}, partition.size()}.size()));
  });
}

TEST(Partition, IsEvenForAThousandRanks) {
  for (int const ranks : {1000, 1021, 1024}) {
    Partition const partition({5000, 4097, 3001}, ranks);
    double largest = 0;
    for (int rank = 0; rank < ranks; ++rank)
      largest = max(largest, static_cast<double>(partition.part(rank).size()));
    EXPECT_LT(largest * ranks / (5000.0 * 4097 * 3001), 1.08) << ranks;
  }
}

TEST(Route, FillsEveryGhostOnceFromWhatIsSent) {
  each_random_partition([](Partition const& partition, Vec<bool, 3> const& periodic) {
    std::vector<Route> routes;
    routes.reserve(partition.parts());
    for (int rank = 0; rank < partition.parts(); ++rank)
      routes.emplace_back(partition, nullptr, periodic, 3, HaloDepth{2, 2, true}, rank);
    for (int rank = 0; rank < partition.parts(); ++rank) {
      Route const& route = routes[rank];
      // A rank owns the ghosts beyond its sides that do not wrap.
      std::int64_t const own = product<3>([&](auto j) {
        int const sides =
            int{route.part.lower[j] == 0} + int{route.part.upper[j] == partition.size()[j]};
        return route.part.extent(j) + (periodic[j] ? 0 : 2 * sides);
      });
      EXPECT_EQ(own + route.local.cells + route.incoming.cells, route.part.grown(2).size());
      for (auto const& [other, offset, cells] : route.incoming.neighbours) {
        auto const& sent = routes[other].outgoing.neighbours;
        auto const match = std::ranges::find(sent, rank, &Route::Neighbour::rank);
        ASSERT_NE(match, sent.end());
        EXPECT_EQ(match->cells, cells);
      }
    }
  });
}

}  // namespace
}  // namespace nuphar::detail
