// Loops over the faces in the band, whose formulas are long.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/exec/tiles.hpp"

namespace nuphar::detail {

/// The cells of the band that have records of their own. A loop over these keeps more of a GPU's
/// threads busy than one over the tiles does.
template <int D>
struct WallCells {
  Tiles<D> tiles;
  int const* numbers;  ///< Their numbers among the band's cells, or null if that is all of them.
  std::int64_t count;
  Region<D> own;  ///< Those outside this region belong to other ranks, or are ghosts.

  NUPHAR_INLINE Index<D> operator[](int n) const {
    int const cell = numbers == nullptr ? n : numbers[n];
    return int{tile_edge} * tiles.list[cell / tile_cells<D>] +
           Tiles<D>::cell_in_tile(cell % tile_cells<D>);
  }
};

/// The lower faces of a cell that fall to one thread.
struct OwnFaces {
  int axis = -1;  ///< If this is negative, it has them all.

  NUPHAR_INLINE bool has(int j) const { return axis < 0 || j == axis; }
};

/// Calls body(I, faces) for this rank's cells among those. With few cells, a GPU has threads to
/// spare, and each takes only one face.
template <int D, class Body>
void for_each_at_walls(char const* label, WallCells<D> const& cells, Body const& body) {
  int const count = checked_count(cells.count);
  bool const apart = on_gpu && count <= 1 << 17;
  for_each(
      label, apart ? D * count : count, KOKKOS_LAMBDA(int n) {
        OwnFaces const faces{on_gpu && apart ? n / count : -1};
        Index<D> const I = cells[n - max(faces.axis, 0) * count];
        if (cells.own.contains(I)) body(I, faces);
      });
}

template <int D, class Body>
void for_each_at_walls(char const* label, Inside<D> const& cells, Body const& body) {
  if constexpr (on_gpu) {
    for_each_at_walls(
        label,
        WallCells<D>{cells.tiles, nullptr, std::int64_t{cells.tiles.size} * tile_cells<D>,
                     cover_of(cells.region)},
        body);
  } else {
    for_each(label, cells, [=](Index<D> const& I) { body(I, OwnFaces{}); });
  }
}

}  // namespace nuphar::detail
