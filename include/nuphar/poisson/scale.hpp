#pragma once

#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {

/// The geometry of one level of multigrid, in cells of the finest. Each level joins the cells of
/// the one before in pairs, so an odd count leaves a narrower last cell, and an axis that is down
/// to one cell stays so.
template <int D>
struct Scale {
  Grid<D> grid;     ///< The cells of this level.
  Index<D> finest;  ///< The size of the finest level.
  int width = 1;    ///< The width of all cells but the last.

  explicit Scale(Grid<D> const& fine) : grid(fine), finest(fine.size) {}

  Scale coarser() const {
    Scale next = *this;
    for (int j = 0; j < D; ++j) next.grid.size[j] = divide_up(grid.size[j], 2);
    next.width *= 2;
    return next;
  }

  /// The width of cell i along axis j; zero past the last cell.
  NUPHAR_INLINE int cell_width(int i, int j) const {
    return clamp(finest[j] - i * width, 0, width);
  }

  /// Twice the distance across face i of axis j: between two centres, or from one to a side.
  NUPHAR_INLINE int gap(int i, int j) const {
    int const n = grid.size[j];
    if (i > 0 && i < n) return width + cell_width(i, j);
    if (grid.periodic[j]) return cell_width(0, j) + cell_width(n - 1, j);
    return cell_width(i == 0 ? 0 : n - 1, j);
  }
};

}  // namespace nuphar::detail
