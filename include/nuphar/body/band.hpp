// The band: the tiles of cells in and near bodies, and what the walls need on their faces.
#pragma once

#include "nuphar/body/scene.hpp"
#include "nuphar/grid/tile_set.hpp"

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

/// The open share of any face of the grid.
template <class T, int D>
struct Openness {
  BandField<T, D> band;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    int const slot = band.tiles.size == 0 ? -1 : band.tiles.slot(I);
    return slot < 0 ? T(1) : band.in(slot, I, j);
  }

  /// Whether cell I is mostly fluid.
  NUPHAR_INLINE bool is_fluid(Index<D> const& I) const {
    return sum<D>([&](auto j) { return (*this)(I, j) + (*this)(I + delta(j), j); }) >= D;
  }
};

/// What a face knows of the nearest wall.
template <class T>
struct Contact {
  T friction;     ///< See wall_friction.
  int body;       ///< Whose wall it is.
  bool deep;      ///< Whether the face is too deep in the solid to bear a load.
  Vec<T, 3> arm;  ///< From the body's origin to the face.
};

/// A view of the band, for kernels.
template <class T, int D>
struct Band {
  Inside<D> cells;
  Openness<T, D> open;
  BandField<Contact<T>, D> contact;
  PoseOf<Wide<T>> const* poses;

  /// The velocity of the body that face (I, j) is nearest to, at that face or `shift` from it.
  NUPHAR_INLINE Vec<T, D> velocity(Index<D> const& I, int j, Vec3 const& shift = {}) const {
    Contact<T> const& c = contact(I, j);
    return converted<T>(resized<D>(poses[c.body].velocity_at(converted<Wide<T>>(c.arm) + shift)));
  }

  /// Component j of its acceleration there.
  NUPHAR_INLINE T acceleration(Index<D> const& I, int j) const {
    Contact<T> const& c = contact(I, j);
    return T(poses[c.body].acceleration_at(converted<Wide<T>>(c.arm))[j]);
  }
};

template <class T, int D>
class BandStore {
 public:
  explicit BandStore(Grid<D> const& grid) : grid_(grid), tiles_(grid) {}

  Band<T, D> view() const {
    return {{grid_.corners(), tiles_.tiles()}, {on(open_)}, on(contact_), poses_};
  }

  /// Sees `buffer` as values on the band's faces.
  template <class V>
  BandField<V, D> on(Buffer<V> const& buffer) const {
    return {tiles_.tiles(), buffer.data()};
  }

  /// Makes room in `buffer` for a value on each of the band's faces.
  template <class V>
  void fit(Buffer<V>& buffer) const {
    reserve(buffer, "band", std::int64_t{tiles_.tiles().size} * D * tile_cells<D>);
  }

  /// Finds the tiles, and measures their faces.
  template <class AnyScene>
  void measure(AnyScene const& scene, PoseOf<Wide<T>> const* poses) {
    if (scene.count == 0) return;
    tiles_.select(KOKKOS_LAMBDA(Index<D> tile) { return scene.touches(resized<3>(tile), D); });
    fit(open_);
    fit(contact_);
    poses_ = poses;
    Grid<D> const grid = grid_;
    Band<T, D> const band = view();
    for_each(
        "measure bodies", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            // The two copies of a periodic face must agree to the bit.
            Wall plain = scene.nearest(resized<3>(grid.face(first_copy(grid, I, j), j)));
            plain.body = max(plain.body, 0);
            auto const wall = scene.with_slopes(plain, poses[plain.body]);
            auto const d = wall.distance / grid.spacing;
            band.open.band(I, j) = T(openness(d));
            band.contact(I, j) = {T(wall_friction(d, wall.normal)), wall.body, d <= -wall_depth,
                                  converted<T>(wall.arm)};
          }
        });
  }

 private:
  Grid<D> grid_;
  TileSet<D> tiles_;
  Buffer<T> open_;
  Buffer<Contact<T>> contact_;
  PoseOf<Wide<T>> const* poses_ = nullptr;
};

}  // namespace nuphar::detail
