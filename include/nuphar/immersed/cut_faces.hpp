// The fluid's own velocity on faces that a wall cuts. A face with the open share b stores
// u = b q + (1 - b) V, where q is the velocity of the fluid and V is that of the wall.
#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"

namespace nuphar::detail {

/// The velocity through a face, and its parts.
template <class T>
struct CutFace {
  T stored;
  T open;
  T wall;

  /// The flux of the fluid, per unit area of the whole face.
  NUPHAR_INLINE T flux() const { return stored - (1 - open) * wall; }

  /// The velocity of the fluid. It means nothing on a closed face.
  NUPHAR_INLINE T fluid() const {
    return quick_quotient(flux(), max(open, T(Real<T>(least_openness))));
  }
};

/// Reads any face of u, whether it is in the band or not.
template <class T, int D>
struct CutFaces {
  FaceField<T, D> u;
  Cover<T, D> cover;   ///< The bodies at the time at which u holds.
  Region<D> measured;  ///< Beyond these cells, walls are taken to go on straight.

  /// Gives the place of the first face of cell I in the cover, which is negative off the band.
  NUPHAR_INLINE std::int64_t find(Index<D> const& I) const {
    Index<D> const J = measured.nearest(I);
    return std::int64_t{cover.tiles.slot(J)} * D * tile_cells<D> + Tiles<D>::place(J);
  }

  /// Gives face (I, j), where `place` is find(I).
  NUPHAR_INLINE CutFace<T> operator()(Index<D> const& I, int j, std::int64_t place) const {
    if (!on_gpu && place < 0) return {u(I, j), 1, 0};
    // Without a branch, a GPU can wait for the values of many faces at once.
    std::int64_t const n = max(place, 0) + std::int64_t{j} * tile_cells<D>;
    T const open = cover.open[n];
    T const speed = (cover.speed == nullptr ? cover.open : cover.speed)[n];
    return {u(I, j), place < 0 ? T(1) : open, place < 0 || cover.speed == nullptr ? T(0) : speed};
  }
};

}  // namespace nuphar::detail
