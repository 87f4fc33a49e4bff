#include "nuphar/parallel/partition.hpp"

#include <algorithm>
#include <map>

#include "nuphar/exec/runtime.hpp"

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

/// The cells of the largest part and those on its borders, where a cut through rows counts for
/// more. It leaves them shorter, which a CPU feels most, and its cells lie far apart in memory.
double work(Index<3> const& size, Index<3> const& counts) {
  static int const across_rows = backend_name() == "cuda" ? 2 : 16;
  Vec3 const edges = vec<3>([&](auto j) {
    int const most = divide_up(blocks(size[j], Partition::alignment), counts[j]);
    return 1.0 * min(Partition::alignment * most, size[j]);
  });
  return edges[0] * edges[1] * edges[2] * (1 + sum<3>([&](auto j) {
                                             return min(counts[j] - 1, 2) *
                                                    (j == 0 ? across_rows : 1) / edges[j];
                                           }));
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

Partition const& partition_of(Index<3> const& size) {
  static std::map<std::array<int, 4>, Partition> known;
  return known.try_emplace({size[0], size[1], size[2], rank_count()}, size, rank_count())
      .first->second;
}

}  // namespace nuphar::detail
