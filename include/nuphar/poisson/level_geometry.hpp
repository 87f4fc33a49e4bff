#pragma once

#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {

/// A table can stand in for a level of up to so many cells.
inline constexpr int most_tabulated = 1024;

/// The geometry of one level of multigrid, in cells of the finest. Each level joins the cells of
/// the one before in pairs, so an odd count leaves a narrower last cell, and an axis that is down
/// to one cell stays so.
template <int D>
struct LevelGeometry {
  Grid<D> grid;     ///< The cells of this level.
  Index<D> finest;  ///< The size of the finest level.
  int width = 1;    ///< The width of all cells but the last.

  LevelGeometry() = default;
  explicit LevelGeometry(Grid<D> const& fine) : grid(fine), finest(fine.size) {}

  LevelGeometry coarser() const {
    LevelGeometry next = *this;
    for (int j = 0; j < D; ++j) next.grid.size[j] = divide_up(grid.size[j], 2);
    next.width *= 2;
    return next;
  }

  /// Whether a table can stand in for this level and those that follow it. The two finest levels
  /// change their sweeps from cycle to cycle. The table has the square of the level's cells, and
  /// must not take more memory than the fields of the grid do.
  bool can_be_tabulated() const {
    std::int64_t const cells = grid.cells().size();
    return width > 2 && cells <= most_tabulated &&
           cells * cells <= 12 * Region<D>{{}, finest}.size();
  }

  /// Whether all cells are equally wide, with more than one along each axis.
  bool is_even() const {
    return width * grid.size == finest && min<D>([&](auto j) { return grid.size[j]; }) > 1;
  }

  /// Whether the cells along each periodic axis are equally wide and come in pairs. The ghosts
  /// across such an axis are then the children of the next level's ghosts.
  bool wraps_evenly() const {
    return sum<D>([&](auto j) { return int{grid.periodic[j]} * (finest[j] % (2 * width)); }) == 0;
  }

  /// Gives the cells, together with one layer of the ghosts that are copies of cells.
  Region<D> live() const {
    auto const wraps = converted<int>(grid.periodic);
    return {-wraps, grid.size + wraps};
  }

  /// Gives the width of cell i along axis j, which is zero past the last cell.
  NUPHAR_INLINE int cell_width(int i, int j) const {
    return clamp(finest[j] - i * width, 0, width);
  }

  /// Gives twice the distance across face i of axis j. That distance lies between the centres of
  /// two cells, or between a centre and a side.
  NUPHAR_INLINE int gap(int i, int j) const {
    // Selections here would keep g++ from vectorising.
    int const n = grid.size[j];
    int const wraps = int{grid.periodic[j]};
    return cell_width(i - 1, j) + cell_width(i, j) +
           max(1 - i, 0) * (wraps * cell_width(n - 1, j) - cell_width(-1, j)) +
           max(i + 1 - n, 0) * wraps * cell_width(0, j);
  }
};

/// A Robin condition acts as a fixed value behind a film on the side.
template <class T, int D>
struct Films {
  Vec<Vec<T, 2>, D> thickness{};  ///< For each axis and side, in cells of the finest level.

  /// Gives a level's gap across face i of axis j, with any film that lies on that face.
  NUPHAR_INLINE T gap(LevelGeometry<D> const& level, int i, int j) const {
    return T(level.gap(i, j)) + T(2 * max(1 - i, 0)) * thickness[j][0] +
           T(2 * max(i + 1 - level.grid.size[j], 0)) * thickness[j][1];
  }
};

}  // namespace nuphar::detail
