#include "nuphar/parallel/partition.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <mutex>

#include "nuphar/parallel/context.hpp"

namespace nuphar::detail {
namespace {

/// The blocks of `unit` cells along an axis. A last one that would be under half as long joins the
/// one before.
int blocks(int cells, int unit) { return max((cells + unit / 2) / unit, 1); }

std::vector<int> cut(int cells, int parts, int unit) {
  std::vector<int> borders(parts + 1, cells);
  for (int k = 0; k < parts; ++k)
    borders[k] = unit * static_cast<int>(std::int64_t{k} * blocks(cells, unit) / parts);
  return borders;
}

int widest(std::vector<int> const& borders) {
  int width = 0;
  for (std::size_t k = 1; k < borders.size(); ++k) width = max(width, borders[k] - borders[k - 1]);
  return width;
}

/// The rounder the borders are, the more levels of multigrid can keep them.
std::vector<int> roundest_cut(int cells, int parts) {
  auto best = cut(cells, parts, Partition::alignment);
  double const most = 1.02 * widest(best);
  for (int unit = 2 * Partition::alignment; unit <= cells / parts; unit *= 2) {
    if (auto next = cut(cells, parts, unit); widest(next) <= most) best = std::move(next);
  }
  return best;
}

/// Estimates the work of the largest part from its cells and those on its borders. A cut across x
/// costs more: it shortens the rows, which slows a CPU most, and its cells lie far apart in memory.
double work(Index<3> const& size, Index<3> const& counts) {
  // At a factor of 2, a GPU's cube would tie with a part that is twice as long along x.
  double const across_rows = backend_is_gpu() ? 1.9 : 16;
  Vec3 const edges = vec<3>([&](auto j) {
    int const most = divide_up(blocks(size[j], Partition::alignment), counts[j]);
    return 1.0 * min(Partition::alignment * most, size[j]);
  });
  return edges[0] * edges[1] * edges[2] * (1 + sum<3>([&](auto j) {
                                             return min(counts[j] - 1, 2) *
                                                    (j == 0 ? across_rows : 1) / edges[j];
                                           }));
}

/// Partitions never change and are never removed, so references to them stay valid.
struct KnownPartitions {
  std::mutex mutex;
  std::deque<Partition> partitions;
  std::map<std::array<int, 4>, Partition> even;  ///< The key is a size and a count of ranks.
};

KnownPartitions& known() {
  static auto* const all = new KnownPartitions;
  return *all;
}

}  // namespace

Partition::Partition(Index<3> const& size, int ranks) : size_(size) {
  auto const most = [&](int j, int left) { return min(left, blocks(size[j], alignment)); };
  Index<3>& best = places_.upper = filled<3>(1);
  for (int x = 1; x <= most(0, ranks); ++x) {
    for (int y = 1; y <= most(1, ranks / x); ++y) {
      Index<3> const counts{x, y, most(2, ranks / x / y)};
      if (work(size, counts) < work(size, best)) best = counts;
    }
  }
  for (int j = 0; j < 3; ++j) borders_[j] = roundest_cut(size[j], best[j]);
}

bool Partition::can_halve() const {
  return std::ranges::all_of(borders_, [](std::vector<int> const& borders) {
    return std::all_of(borders.begin(), borders.end() - 1, [](int at) { return at % 2 == 0; });
  });
}

Partition Partition::halved() const {
  Partition next = *this;
  for (int j = 0; j < 3; ++j) {
    for (int& at : next.borders_[j]) at = divide_up(at, 2);
    next.size_[j] = next.borders_[j].back();
  }
  return next;
}

int Partition::thinnest() const {
  int cells = std::numeric_limits<int>::max();
  for (auto const& borders : borders_) {
    for (std::size_t k = 1; borders.size() > 2 && k < borders.size(); ++k)
      cells = min(cells, borders[k] - borders[k - 1]);
  }
  return cells;
}

Region<3> Partition::part(int rank) const {
  if (rank >= parts()) return {};
  Index<3> const place = places_.cell(rank);
  return {vec<3>([&](auto j) { return borders_[j][place[j]]; }),
          vec<3>([&](auto j) { return borders_[j][place[j] + 1]; })};
}

int Partition::owner(Index<3> const& I) const {
  return static_cast<int>(places_.rank(places_.nearest(vec<3>([&](auto j) {
    return static_cast<int>(std::ranges::upper_bound(borders_[j], I[j]) - borders_[j].begin()) - 1;
  }))));
}

Region<3> Partition::share(Region<3> const& region) const { return clipped(region, {}, {}); }

Region<3> Partition::cover(Region<3> const& region) const {
  return clipped(region, -region.lower, region.upper - size_);
}

Region<3> Partition::clipped(Region<3> const& region, Index<3> const& below,
                             Index<3> const& above) const {
  Region<3> own = part();
  if (own.size() == 0) return {};
  for (int j = 0; j < 3; ++j) {
    own.lower[j] = own.lower[j] == 0 ? region.lower[j] : own.lower[j] - max(below[j], 0);
    own.upper[j] = own.upper[j] == size_[j] ? region.upper[j] : own.upper[j] + max(above[j], 0);
  }
  own = overlap(own, region);
  return own.size() > 0 ? own : Region<3>{};
}

int number_of(Partition const& partition) {
  std::lock_guard const lock(known().mutex);
  auto& all = known().partitions;
  auto const place = std::ranges::find(all, partition) - all.begin();
  if (place == std::ssize(all)) all.push_back(partition);
  return static_cast<int>(place) + 1;
}

Partition const& partition_of(Region<3> const& region) {
  Index<3> const& size = region.grid_size;
  int const ranks = rank_count();
  std::lock_guard const lock(known().mutex);
  // A program may have changed the size of its copy of a grid, which voids the number.
  auto const& all = known().partitions;
  if (int const n = region.partition - 1; n >= 0 && n < std::ssize(all) && all[n].size() == size)
    return all[n];
  return known().even.try_emplace({size[0], size[1], size[2], ranks}, size, ranks).first->second;
}

}  // namespace nuphar::detail
