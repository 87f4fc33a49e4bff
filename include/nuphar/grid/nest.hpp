// The link between a box of a refined grid and its parent. Ranks share each of the two in their own
// way, so all data passes through a third grid, the box's footprint. It has the parent's cells
// under the box, is shared as the box is, and holds the parent's cells around the box as its
// ghosts.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/grid/patch_routes.hpp"

namespace nuphar::detail {

/// A place on a border of a grid.
template <int D>
struct BorderPlace {
  int axis;
  Index<D> face;  ///< The face that lies on the border.
  Index<D> cell;  ///< The cell inside that face.
  Delta out;      ///< A step across the border, out of the grid.
};

/// The places on the borders of a grid that this rank owns, numbered for a single loop.
template <int D>
class BorderPlaces {
 public:
  /// The places reach `margin` cells into the ghosts along each border.
  BorderPlaces(Grid<D> const& grid, Borders<D> const& borders, int margin)
      : size_(grid.size), along_(share_of(grid.cells()).grown(margin)) {
    Region<D> const own = share_of(grid.cells());
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      bool const touches = n % 2 == 0 ? own.lower[j] == 0 : own.upper[j] == size_[j];
      if (borders[j][n % 2] && touches && own.size() > 0)
        count_ += checked_count(along_.along(j, 0, 1).size());
      ends_[n] = count_;
    }
  }

  int count() const { return count_; }

  NUPHAR_INLINE BorderPlace<D> operator[](int n) const {
    int side = 0;
    int first = 0;
    each<2 * D>([&](auto k) {
      side += int{n >= ends_[k]};
      first = n >= ends_[k] ? ends_[k] : first;
    });
    int const axis = side / 2;
    int const high = side % 2;
    n -= first;
    int const row = D == 2 ? 0 : n / (axis == 0 ? along_.extent(1) : along_.extent(0));
    int const column = n - row * (axis == 0 ? along_.extent(1) : along_.extent(0));
    auto const face = vec<D>([&](auto j) {
      return j == axis ? high * size_[j] : along_.lower[j] + (j == int{axis == 0} ? column : row);
    });
    return {axis, face, face - high * delta(axis), (2 * high - 1) * delta(axis)};
  }

 private:
  Index<D> size_;
  Region<D> along_;
  Vec<int, 2 * D> ends_{};
  int count_ = 0;
};

/// Gives number n of the box's places that make up one place of its footprint.
template <int D>
NUPHAR_INLINE BorderPlace<D> part_of(BorderPlace<D> const& coarse, int n) {
  auto const face = vec<D>([&](auto j) {
    return 2 * coarse.face[j] + (j == coarse.axis ? 0 : n >> (j - int{j > coarse.axis}) & 1);
  });
  return {coarse.axis, face, face + (coarse.cell - coarse.face), coarse.out};
}

/// Calls visit(at) for each of those places.
template <int D>
NUPHAR_INLINE void each_part(BorderPlace<D> const& coarse, auto const& visit) {
  each<(1 << (D - 1))>([&](auto n) { visit(part_of(coarse, n)); });
}

/// Gives value(at) for all of them.
template <int D>
NUPHAR_INLINE auto parts_of(BorderPlace<D> const& coarse, auto const& value) {
  return vec<(1 << (D - 1))>([&](auto n) { return value(part_of(coarse, n)); });
}

/// Gives the mean of value(at) over those places.
template <int D>
NUPHAR_INLINE auto mean_of_parts(BorderPlace<D> const& coarse, auto const& value) {
  decltype(value(coarse)) total{};
  each_part(coarse, [&](BorderPlace<D> const& at) { total += value(at); });
  return total / Real<Scalar<decltype(total)>>(1 << (D - 1));
}

template <int D>
struct Nest : FootprintRoutes {
  Grid<D> fine;    ///< The box's grid.
  Grid<D> coarse;  ///< Its footprint.
  Borders<D> borders;
  /// The footprint's cells, with those of its ghosts that hold cells of the parent.
  Region<D> known;

  Nest(Patch const& box, Patch const& parent)
      : FootprintRoutes(footprint_routes(box, parent)),
        fine(partitioned(resized<D>(box.grid))),
        coarse(resized<D>(footprint)),
        borders(resized<D>(box.borders)),
        known{vec<D>([&](auto j) { return -layers(j, 0); }),
              vec<D>([&](auto j) { return coarse.size[j] + layers(j, 1); })} {}

  /// The footprint's places on the borders.
  BorderPlaces<D> coarse_places() const { return {coarse, borders, 0}; }

 private:
  int layers(int axis, int high) const {
    return borders[axis][high] || fine.periodic[axis] ? ghosts : 0;
  }
};

}  // namespace nuphar::detail
