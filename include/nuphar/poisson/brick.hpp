// On multigrid's small levels, a thread sweeps a brick: the children of one cell of the next level.
#pragma once

#include "nuphar/exec/small_field.hpp"
#include "nuphar/poisson/steps.hpp"

namespace nuphar::detail {

/// A view of one small level.
template <class T, int D>
struct SmallLevel {
  LevelGeometry<D> geometry;
  SmallField<T, D> r;
  Vec<SmallField<T, D>, 2> z;  ///< The solution, and the array that sweeps alternate with.
  SmallField<T, D> w;
  T const* c;  ///< The absorption, which is laid out as r is.
};

/// A cell's row of the linear system.
template <class T, int D, bool Absorbs>
struct Row {
  Vec<Vec<T, 2>, D> w;
  T r;
  T c;

  Row() = default;

  NUPHAR_INLINE Row(SmallLevel<T, D> const& level, Index<D> const& I)
      : w(vec<D>([&](auto j) {
          return Vec<T, 2>{level.w(I, j), level.w(I + delta(j), j)};
        })),
        r(level.r(I)),
        c(Absorbs ? level.c[level.r.offset(I)] : 0) {}

  /// Gives the cell's value after a sweep. The indices of z count from this cell.
  NUPHAR_INLINE T swept(auto const& z, T omega) const {
    return relaxed(
        with_absorption<Absorbs>([&](Index<D> const& K, int j) { return w[j][K[j]]; },
                                 [&](Index<D> const& /*K*/) { return c; }),
        [&](Index<D> const& /*K*/) { return r; }, z, Index<D>{}, omega);
  }
};

template <class T, int D, bool Absorbs>
struct Brick {
  using Values = Vec<T, (1 << D)>;

  Vec<Row<T, D, Absorbs>, (1 << D)> rows;
  Index<D> widths;  ///< At the end of an odd axis, a brick is only one cell wide.
  /// Along each axis, these are the offsets in an array of z of the layer below the brick, of its
  /// own two layers, and of the one above. The offset of a cell is the sum over the axes.
  Vec<Vec<int, 4>, D> layers;

  Brick() = default;

  /// Takes the children of coarse cell I. The offsets are those of the level's own arrays, in which
  /// a brick reads the cells across a periodic side directly.
  NUPHAR_INLINE Brick(SmallLevel<T, D> const& level, Index<D> const& I)
      : rows(vec<(1 << D)>(
            [&](auto n) { return Row<T, D, Absorbs>(level, 2 * I + corner_of<D>(n)); })),
        widths(vec<D>([&](auto j) { return min(level.geometry.grid.size[j] - 2 * I[j], 2); })),
        layers(vec<D>([&](auto j) {
          return vec<4>([&](auto k) {
            return first_copy(level.geometry.grid, 2 * I + (k - 1) * delta(j))[j] *
                   level.r.stride_of(j);
          });
        })) {}

  NUPHAR_INLINE bool has(int child) const {
    return min<D>([&](auto j) { return widths[j] - corner_of<D>(child)[j]; }) > 0;
  }

  NUPHAR_INLINE int offset(int child) const { return offset_of(corner_of<D>(child)); }

  /// Gives the values after a sweep from z. Those of missing cells are zero.
  NUPHAR_INLINE Values swept(T const* z, T omega) const {
    return vec<(1 << D)>([&](auto n) {
      T const value = rows[n].swept(
          [&](Index<D> const& K) { return z[offset_of(corner_of<D>(n) + K)]; }, omega);
      return has(n) ? value : T(0);
    });
  }

 private:
  /// The index K counts from the brick's first cell.
  NUPHAR_INLINE int offset_of(Index<D> const& K) const {
    return sum<D>([&](auto j) { return layers[j][K[j] + 1]; });
  }
};

/// Cuts a level into tiles of bricks, each of which one block of GPU threads sweeps on its own. A
/// tile has a margin of one cell for each sweep, whose results are wrong and are dropped.
template <int D>
struct BrickTiles {
  static constexpr int edge = D == 2 ? 22 : 8;  ///< The bricks of a tile, with its margins.

  Index<D> bricks;
  Index<D> skips;  ///< This is 1 along an axis that wraps round after a narrow brick.
  Index<D> margin;
  Index<D> inner;
  Index<D> counts;

  NUPHAR_INLINE BrickTiles(Grid<D> const& grid, int sweeps)
      : bricks(vec<D>([&](auto j) { return divide_up(grid.size[j], 2); })),
        skips(vec<D>([&](auto j) { return int{grid.periodic[j]} * (grid.size[j] & 1); })),
        margin(vec<D>([&](auto j) { return divide_up(sweeps + skips[j], 2); })),
        inner(filled<D>(edge) - 2 * margin),
        counts(vec<D>([&](auto j) { return divide_up(bricks[j], max(inner[j], 1)); })) {}

  /// Whether tiles are possible, and their margins cost less than it does to wait for all blocks
  /// after each sweep. A margin may hold only one narrow brick.
  NUPHAR_INLINE bool pay() const {
    return min<D>([&](auto j) { return min(inner[j] - 1, bricks[j] - skips[j] * margin[j]); }) >=
               0 &&
           small_count(counts) <= (1 << 20) / small_count(filled<D>(2 * edge));
  }
};

}  // namespace nuphar::detail
