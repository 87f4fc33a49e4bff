// Sparse sets of cells, in tiles. A loop runs inside a set or outside it, so the few cells near a
// body can take a costly formula while the rest take a plain one.
#pragma once

#include "nuphar/core/region.hpp"

namespace nuphar::detail {

inline constexpr int tile_shift = 3;
inline constexpr int tile_edge = 1 << tile_shift;

template <int D>
inline constexpr int tile_cells = 1 << (D * tile_shift);

/// The tiles that cover the indices from 0 up to `upper`.
template <int D>
NUPHAR_INLINE Region<D> tiles_below(Index<D> const& upper) {
  return {{}, vec<D>([&](auto j) { return divide_up(upper[j], tile_edge); })};
}

/// The tiles that cover a region.
template <int D>
NUPHAR_INLINE Region<D> tiles_over(Region<D> const& cells) {
  return {vec<D>([&](auto j) { return cells.lower[j] >> tile_shift; }),
          tiles_below(cells.upper).upper};
}

/// The cells of a tile that lie below `upper`.
template <int D>
NUPHAR_INLINE Region<D> cells_of(Index<D> const& tile, Index<D> const& upper) {
  return {int{tile_edge} * tile,
          vec<D>([&](auto j) { return min((tile[j] + 1) * tile_edge, upper[j]); })};
}

/// A set of tiles, numbered by their slots. It owns nothing.
template <int D>
struct Tiles {
  Index<D> counts{};               ///< The tiles along each axis, in the set or not.
  int const* slots = nullptr;      ///< The slot of each tile, or -1 outside the set.
  Index<D> const* list = nullptr;  ///< The tile of each slot.
  int size = 0;
  int first = 0;  ///< The number of the lowest tile, counted from the one at index 0.

  /// The slot of the tile that holds cell I, or -1.
  NUPHAR_INLINE int slot(Index<D> const& I) const {
    int n = 0;
    for (int j = D - 1; j >= 0; --j) n = n * counts[j] + (I[j] >> tile_shift);
    return slots[n - first];
  }

  /// Cell number n of a tile, as an offset from the tile's lowest cell.
  NUPHAR_INLINE static Index<D> cell_in_tile(int n) {
    return vec<D>([&](auto j) { return (n >> (j * tile_shift)) & (tile_edge - 1); });
  }

  /// The number of cell I within its tile.
  NUPHAR_INLINE static int place(Index<D> const& I) {
    return sum<D>([&](auto j) { return (I[j] & (tile_edge - 1)) << (j * tile_shift); });
  }
};

/// The cells of a region that are in the tiles.
template <int D>
struct Inside {
  static constexpr int dimensions = D;
  Region<D> region;
  Tiles<D> tiles;
};

/// The cells of a region that are not in the tiles. Along the last axis, the region starts at a
/// multiple of 4.
template <int D>
struct Outside {
  static constexpr int dimensions = D;
  Region<D> region;
  Tiles<D> tiles;
};

/// About how many cells a set has.
template <int D>
std::int64_t count_of(Region<D> const& cells) {
  return cells.size();
}

template <int D>
std::int64_t count_of(Inside<D> const& cells) {
  return min(std::int64_t{cells.tiles.size} * tile_cells<D>, cells.region.size());
}

template <int D>
std::int64_t count_of(Outside<D> const& cells) {
  return cells.region.size() - count_of(Inside<D>{cells.region, cells.tiles});
}

}  // namespace nuphar::detail
