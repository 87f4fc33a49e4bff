// Boxes of cells, and the uniform grid that gives them a place in space.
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
  /// Of the grid that it comes from, if any. Ranks share a loop over it as they share that grid.
  Index<D> grid_size{};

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

  /// The rank of I among the cells, with x running fastest.
  NUPHAR_INLINE std::int64_t rank(Index<D> const& I) const {
    std::int64_t n = 0;
    for (int j = D - 1; j >= 0; --j) n = n * extent(j) + (I[j] - lower[j]);
    return n;
  }

  /// The cell of rank n.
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
    return {lower - filled<D>(cells), upper + filled<D>(cells), grid_size};
  }

  /// This region with its range along axis j replaced by [begin, end).
  NUPHAR_INLINE Region along(int j, int begin, int end) const {
    return {detail::with(lower, j, begin), detail::with(upper, j, end), grid_size};
  }
};

/// A uniform grid of square or cubic cells.
template <int D>
struct Grid {
  Index<D> size{};          ///< Cells along each axis.
  double spacing = 1;       ///< The edge of a cell.
  Vec<double, D> origin{};  ///< The lowest corner of cell 0.
  Vec<bool, D> periodic{};  ///< The axes that wrap around.

  NUPHAR_INLINE Region<D> cells() const { return {{}, size, size}; }

  /// The cells and one more layer above them, which hold every face and corner of the grid.
  NUPHAR_INLINE Region<D> corners() const { return {{}, size + filled<D>(1), size}; }

  /// Whether face (I, j) lies in the domain or on its border.
  NUPHAR_INLINE bool has_face(Index<D> const& I, int j) const {
    return cells().along(j, 0, size[j] + 1).contains(I);
  }

  /// The lengths of the domain's edges.
  NUPHAR_INLINE Vec<double, D> extent() const { return spacing * detail::converted<double>(size); }
  NUPHAR_INLINE Vec<double, D> middle() const { return origin + 0.5 * extent(); }

  /// The lowest corner of cell I.
  NUPHAR_INLINE Vec<double, D> corner(Index<D> const& I) const {
    return origin + spacing * detail::converted<double>(I);
  }

  NUPHAR_INLINE Vec<double, D> centre(Index<D> const& I) const { return face(I, -1); }

  /// The centre of the face between cells I - delta(j) and I.
  NUPHAR_INLINE Vec<double, D> face(Index<D> const& I, int j) const {
    return vec<D>([&](auto k) { return origin[k] + (I[k] + (k == j ? 0.0 : 0.5)) * spacing; });
  }
};

namespace detail {

/// The cells that are in both regions.
template <int D>
NUPHAR_INLINE Region<D> overlap(Region<D> const& a, Region<D> const& b) {
  return {vec<D>([&](auto j) { return max(a.lower[j], b.lower[j]); }),
          vec<D>([&](auto j) { return min(a.upper[j], b.upper[j]); })};
}

/// The least region that holds both.
template <int D>
Region<D> hull(Region<D> const& a, Region<D> const& b) {
  if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
  return {vec<D>([&](auto j) { return min(a.lower[j], b.lower[j]); }),
          vec<D>([&](auto j) { return max(a.upper[j], b.upper[j]); })};
}

/// I, or if that lies up to a period beyond a periodic side, what it is a copy of.
template <int D>
NUPHAR_INLINE Index<D> first_copy(Grid<D> const& grid, Index<D> const& I) {
  return vec<D>([&](auto j) {
    return grid.periodic[j] ? I[j] + (int{I[j] < 0} - int{I[j] >= grid.size[j]}) * grid.size[j]
                            : I[j];
  });
}

/// The cell that holds x, or is nearest to it.
template <int D>
NUPHAR_INLINE Index<D> cell_at(Grid<D> const& grid, Vec<double, D> const& x) {
  return grid.cells().nearest(converted<int>(1 / grid.spacing * (x - grid.origin)));
}

template <int M, int D>
NUPHAR_INLINE Region<M> resized(Region<D> const& region) {
  return {resized<M>(region.lower), resized<M>(region.upper, 1),
          resized<M>(region.grid_size, min(region.grid_size[0], 1))};
}

/// The same grid with M axes. A 2D grid becomes one layer of cells, centred on z = 0.
template <int M, int D>
NUPHAR_INLINE Grid<M> resized(Grid<D> const& grid) {
  return {resized<M>(grid.size, 1), grid.spacing, resized<M>(grid.origin, -grid.spacing / 2),
          resized<M>(grid.periodic, false)};
}

}  // namespace detail
}  // namespace nuphar
