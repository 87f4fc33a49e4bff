// Boxes of cells.
#pragma once

#include <cstdint>

#include "nuphar/core/index.hpp"

namespace nuphar {

/// The cells I with lower <= I < upper on every axis.
template <int D>
struct Region {
  static constexpr int dimensions = D;

  Index<D> lower;
  Index<D> upper;
  /// A region that comes from a grid remembers that grid's size and partition. Ranks then share a
  /// loop over the region as they share the grid.
  Index<D> grid_size{};
  int partition = 0;

  NUPHAR_INLINE int extent(int j) const { return max(upper[j] - lower[j], 0); }

  NUPHAR_INLINE std::int64_t size() const {
    return product<D>([&](auto j) { return std::int64_t{extent(j)}; });
  }

  NUPHAR_INLINE bool contains(Index<D> const& I) const {
    return sum<D>([&](auto j) { return int{lower[j] <= I[j] && I[j] < upper[j]}; }) == D;
  }

  /// The cell of the region that is nearest to I.
  NUPHAR_INLINE Index<D> nearest(Index<D> const& I) const {
    return vec<D>([&](auto j) { return clamp(I[j], lower[j], upper[j] - 1); });
  }

  /// The number of cell I, where the cells are numbered from 0 with x running fastest.
  NUPHAR_INLINE std::int64_t rank(Index<D> const& I) const {
    std::int64_t n = 0;
    for (int j = D - 1; j >= 0; --j) n = n * extent(j) + (I[j] - lower[j]);
    return n;
  }

  /// The cell that has the number n.
  NUPHAR_INLINE Index<D> cell(std::int64_t n) const {
    Index<D> I = lower;
    for (int j = 0; j < D; ++j) {
      I[j] += static_cast<int>(n % extent(j));
      n /= extent(j);
    }
    return I;
  }

  /// This region with `cells` more on every side.
  NUPHAR_INLINE Region grown(int cells) const {
    return {lower - filled<D>(cells), upper + filled<D>(cells), grid_size, partition};
  }

  /// This region with its range along axis j replaced by [begin, end).
  NUPHAR_INLINE Region along(int j, int begin, int end) const {
    return {detail::with(lower, j, begin), detail::with(upper, j, end), grid_size, partition};
  }
};

namespace detail {

/// The layers of ghost cells that a grid has by default, and a flow always. QUICK reaches two cells
/// upwind.
inline constexpr int ghosts = 2;

/// The cells that are in both regions.
template <int D>
NUPHAR_INLINE Region<D> overlap(Region<D> const& a, Region<D> const& b) {
  return {vec<D>([&](auto j) { return max(a.lower[j], b.lower[j]); }),
          vec<D>([&](auto j) { return min(a.upper[j], b.upper[j]); })};
}

/// The smallest region that holds both.
template <int D>
Region<D> hull(Region<D> const& a, Region<D> const& b) {
  if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
  return {vec<D>([&](auto j) { return min(a.lower[j], b.lower[j]); }),
          vec<D>([&](auto j) { return max(a.upper[j], b.upper[j]); })};
}

/// The same region with M axes. A 2D region becomes one layer of cells.
template <int M, int D>
NUPHAR_INLINE Region<M> resized(Region<D> const& region) {
  return {resized<M>(region.lower), resized<M>(region.upper, 1),
          resized<M>(region.grid_size, min(region.grid_size[0], 1)), region.partition};
}

}  // namespace detail
}  // namespace nuphar
