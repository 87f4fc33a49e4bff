// The band: the tiles of cells in and near bodies, and what the walls need on their faces.
#pragma once

#include "nuphar/immersed/band_tiles.hpp"

namespace nuphar::detail {

/// Values on the faces of a set of tiles. It owns nothing.
template <class V, int D>
struct BandField {
  Tiles<D> tiles;
  V* values = nullptr;

  /// Cell I must be in the tiles.
  NUPHAR_INLINE V& operator()(Index<D> const& I, int j) const { return in(tiles.slot(I), I, j); }

  NUPHAR_INLINE V& in(int slot, Index<D> const& I, int j) const {
    return values[(std::int64_t{slot} * D + j) * tile_cells<D> + Tiles<D>::place(I)];
  }
};

/// Values in the cells of a set of tiles. It owns nothing.
template <class V, int D>
struct BandCells {
  Tiles<D> tiles;
  V* values = nullptr;

  /// Cell I must be in the tiles.
  NUPHAR_INLINE V& operator()(Index<D> const& I) const {
    return values[std::int64_t{tiles.slot(I)} * tile_cells<D> + Tiles<D>::place(I)];
  }
};

/// Finds a face's place in the arrays that matter only near walls. If the bodies are still, most
/// cells of the band lie clear of all walls for good, and share their records.
template <int D>
struct WallRecords {
  /// Cells in the fluid share this record. Those deep in body n share the record n + 1.
  static constexpr int in_fluid = 0;

  Tiles<D> tiles;
  int const* numbers = nullptr;  ///< The record of each cell. It is null if none are shared.

  /// Cell I must be in the tiles.
  NUPHAR_INLINE std::int64_t of(Index<D> const& I) const {
    auto const cell = std::int64_t{tiles.slot(I)} * tile_cells<D> + Tiles<D>::place(I);
    return numbers == nullptr ? cell : numbers[cell];
  }

  template <class V>
  NUPHAR_INLINE V& operator()(V* values, Index<D> const& I, int j) const {
    return values[of(I) * D + j];
  }
};

/// Gives the share of fluid in cell I, from the openness of its faces.
template <int D>
NUPHAR_INLINE auto share_of_fluid(auto const& open, Index<D> const& I) {
  auto const total = sum<D>([&](auto j) { return open(I, j) + open(I + delta(j), j); });
  return total / Real<std::remove_const_t<decltype(total)>>(2 * D);
}

/// The open share of any face of the grid.
template <class T, int D>
struct Openness {
  BandField<T, D> band;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    int const slot = band.tiles.size == 0 ? -1 : band.tiles.slot(I);
    return slot < 0 ? T(1) : band.in(slot, I, j);
  }

  NUPHAR_INLINE T of_cell(Index<D> const& I) const { return share_of_fluid(*this, I); }
  NUPHAR_INLINE bool is_fluid(Index<D> const& I) const { return 2 * of_cell(I) >= 1; }
};

/// The same for a band that is not empty. It has no branch, so the compiler can find that the terms
/// of a stencil look for the same tiles.
template <class T, int D>
struct OpennessAtBand {
  BandField<T, D> band;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    int const slot = band.tiles.slot(I);
    T const stored = band.in(max(slot, 0), I, j);
    return slot < 0 ? T(1) : stored;
  }
};

/// The volume that a cell gains as bodies deform or run into each other, as a divergence.
template <class T, int D>
struct Dilatation {
  BandCells<T, D> band;  ///< It has no values if no body dilates.

  NUPHAR_INLINE T operator()(Index<D> const& I) const {
    return band.values == nullptr || band.tiles.slot(I) < 0 ? T(0) : band(I);
  }
};

/// What scalars need to know of the nearest wall, at the centre of a cell.
template <class T, int D>
struct Centre {
  T open = 1;
  T friction = 0;
  int body = 0;
  T distance = wall_depth;  ///< This is in cells, and positive in the fluid.
  Vec<T, D> normal{};
};

/// What a face knows of the nearest wall.
template <class T>
struct NearestWall {
  int body = 0;     ///< The body that the wall belongs to.
  Vec<T, 3> arm{};  ///< The vector from the body's origin to the face.
};

/// The velocity of a deformation at a face, and the component of its acceleration through the face.
template <class T, int D>
struct FaceDeformation {
  Vec<Real<T>, D> velocity;
  Real<T> acceleration;
};

/// Where the bodies cover the faces at some time, and how fast they move through them. The values
/// are in the order of a BandField.
template <class T, int D>
struct Cover {
  Tiles<D> tiles;
  T const* open;
  T const* speed;  ///< It is null if no wall moves.
};

/// A view of the band, for kernels.
template <class T, int D>
struct Band {
  Inside<D> cells;
  Region<D> measured;  ///< The cells, and the ghosts, whose faces have values.
  Openness<T, D> open;
  WallRecords<D> records;
  T* frictions;
  Vec<T, D>* normals;  ///< It is null unless walls move, have ports or are modelled.
  Real<T>* distances;
  NearestWall<T>* nearest_walls;
  BandField<FaceDeformation<T, D>, D> deformation;  ///< It has no values unless a body deforms.
  Dilatation<T, D> dilatation;
  BandCells<Centre<Real<T>, D>, D> centre;  ///< It has values only in a flow with scalars.
  PoseOf<Wide<T>> const* poses;
  Real<T> const* roughness;  ///< That of each body. It is null without the wall model.
  bool moves;                ///< Whether any body moves.
  TileDuty duty;
  /// On the faces of a port, this is its number plus 1. It has no values in a flow without ports,
  /// whose velocities count as deformations.
  BandField<std::uint8_t, D> port;

  /// The stiffness from face_friction.
  NUPHAR_INLINE T& friction(Index<D> const& I, int j) const { return records(frictions, I, j); }

  /// This is set only where the face is open.
  NUPHAR_INLINE auto& normal(Index<D> const& I, int j) const { return records(normals, I, j); }

  /// The distance to the wall in cells, which is positive in the fluid.
  NUPHAR_INLINE auto& distance(Index<D> const& I, int j) const { return records(distances, I, j); }

  NUPHAR_INLINE auto& nearest(Index<D> const& I, int j) const {
    return records(nearest_walls, I, j);
  }

  /// Whether all walls in the tile of cell I are at rest. Even such a wall may have a velocity with
  /// derivatives.
  NUPHAR_INLINE bool is_still(Index<D> const& I) const {
    return !is_dual<T> && !(moves && duty.has_motion(records.tiles.slot(I)));
  }

  /// The velocity of the body that face (I, j) is nearest to, at that face or `shift` from it.
  NUPHAR_INLINE Vec<T, D> velocity(Index<D> const& I, int j, Vec3 const& shift = {}) const {
    if (is_still(I))
      return port.values == nullptr ? Vec<T, D>{} : converted<T>(deformation(I, j).velocity);
    NearestWall<T> const& c = nearest(I, j);
    auto const rigid =
        converted<T>(resized<D>(poses[c.body].velocity_at(converted<Wide<T>>(c.arm) + shift)));
    return deformation.values == nullptr ? rigid : rigid + converted<T>(deformation(I, j).velocity);
  }

  /// Whether the momentum that face (I, j) takes up counts as a load. Deep in a body there is none,
  /// except where the velocity of a port ends.
  NUPHAR_INLINE bool bears_load(Index<D> const& I, int j) const {
    return distance(I, j) > -wall_depth || (port.values != nullptr && is_still(I));
  }

  /// Component j of that body's acceleration at the face.
  NUPHAR_INLINE T acceleration(Index<D> const& I, int j) const {
    if (is_still(I)) return port.values == nullptr ? T(0) : T(deformation(I, j).acceleration);
    NearestWall<T> const& c = nearest(I, j);
    T const rigid = T(poses[c.body].acceleration_at(converted<Wide<T>>(c.arm))[j]);
    return deformation.values == nullptr ? rigid : rigid + deformation(I, j).acceleration;
  }
};

}  // namespace nuphar::detail
