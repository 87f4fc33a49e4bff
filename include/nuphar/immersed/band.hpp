// The band: the tiles of cells in and near bodies, and what the walls need on their faces.
#pragma once

#include "nuphar/immersed/band_tiles.hpp"
#include "nuphar/immersed/slopes.hpp"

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

/// The open share of any face of the grid.
template <class T, int D>
struct Openness {
  BandField<T, D> band;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    int const slot = band.tiles.size == 0 ? -1 : band.tiles.slot(I);
    return slot < 0 ? T(1) : band.in(slot, I, j);
  }

  /// The share of fluid in cell I.
  NUPHAR_INLINE T of_cell(Index<D> const& I) const {
    return sum<D>([&](auto j) { return (*this)(I, j) + (*this)(I + delta(j), j); }) /
           Real<T>(2 * D);
  }

  NUPHAR_INLINE bool is_fluid(Index<D> const& I) const { return 2 * of_cell(I) >= 1; }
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
  BandField<T, D> friction;        ///< The stiffness from face_friction.
  BandField<Vec<T, D>, D> normal;  ///< This is set only where the face is open.
  BandField<Real<T>, D> distance;  ///< That to the wall in cells, which is positive in the fluid.
  BandField<NearestWall<T>, D> nearest;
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

  /// Whether all walls in the tile of cell I are at rest. Even such a wall may have a velocity with
  /// derivatives.
  NUPHAR_INLINE bool is_still(Index<D> const& I) const {
    return !is_dual<T> && !(moves && duty.has_motion(cells.tiles.slot(I)));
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

/// What the band has to hold, in addition to what rigid bodies that never overlap need.
struct BandNeeds {
  bool deforms = false;
  bool dilates = false;
  bool has_ports = false;
  double since = 0;  ///< The time from which accelerations are means.
  bool centres = false;
  bool moves = false;
  bool follows = false;  ///< Only the moving bodies have changed since the last measurement.
};

template <class T, int D>
class BandStore {
 public:
  /// `first` is the cell of the scene's lattice that is the grid's cell 0. With the wall model,
  /// `roughness` has that of each body, and otherwise it is empty.
  BandStore(Grid<D> const& grid, Index<3> const& first, std::vector<double> const& roughness)
      : grid_(grid), measured_(measured_cells(grid)), tiles_(measured_, first) {
    if (!roughness.empty())
      upload(roughness_, "bodies", std::vector<Real<T>>(roughness.begin(), roughness.end()));
  }

  Band<T, D> view() const {
    Tiles<D> const tiles = now_.tiles.tiles();
    return {{grid_.corners(), tiles},
            measured_,
            {on(now_.open)},
            on(friction_),
            on(normal_),
            on(distance_),
            on(nearest_),
            {tiles, needs_.deforms ? deformation_.data() : nullptr},
            {{tiles, needs_.dilates ? dilatation_.data() : nullptr}},
            {tiles, centres_.data()},
            poses_,
            roughness_.data(),
            needs_.moves,
            duty_,
            on(ports_)};
  }

  /// Gives the bodies' cover as it is, or as it was before they last moved.
  Cover<T, D> cover(bool earlier) const {
    CoverStore const& store = earlier && needs_.moves ? before_ : now_;
    return {store.tiles.tiles(), store.open.data(), store.speed.data()};
  }

  BandField<T, D> speed() const { return on(now_.speed); }

  /// The cells whose faces are measured.
  Inside<D> measured() const { return {measured_, now_.tiles.tiles()}; }

  /// Gives a view of `buffer` as values on the band's faces.
  template <class V>
  BandField<V, D> on(Buffer<V> const& buffer) const {
    return {now_.tiles.tiles(), buffer.data()};
  }

  /// Makes room in `buffer` for a value on each of the band's faces.
  template <class V>
  void fit(Buffer<V>& buffer) const {
    reserve(buffer, "band", std::int64_t{now_.tiles.tiles().size} * D * tile_cells<D>);
  }

  /// Finds the tiles, and measures their faces.
  template <class Custom>
  void measure(Scene<Custom> const& scene, PoseOf<Wide<T>> const* poses, BandNeeds const& needs) {
    if (needs.moves) std::swap(before_, now_);
    poses_ = poses;
    needs_ = needs;
    tiles_.select(now_.tiles, scene, !needs.follows);
    bool const lost = make_room() || !needs.follows;
    duty_ = tiles_.plan(scene, lost);
    fill(ports_, 0);
    measure_faces(scene);
    if (needs.dilates) measure_dilatation();
    if constexpr (!is_dual<T>) {
      if (needs.centres) measure_centres(scene);
    }
  }

  template <class Custom>
  void measure_faces(Scene<Custom> const& whole) const {
    BandNeeds const needs = needs_;
    PoseOf<Wide<T>> const* const poses = poses_;
    bool const stores_speed = has_speed();
    Grid<D> const grid = grid_;
    Band<T, D> const band = view();
    auto const speed = on(now_.speed);
    for_each(
        "measure bodies", Inside<D>{measured_, band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          int const slot = band.cells.tiles.slot(I);
          if (!band.duty.is_due(slot)) return;
          Scene<Custom> const scene = band.duty.narrowed(whole, slot);
          for (int j = 0; j < D; ++j) {
            // The two copies of a periodic face must agree to the bit.
            Vec3 const x = resized<3>(grid.face(first_copy(grid, I), j));
            Wall const plain = scene.nearest_inlined(x, wall_depth * grid.spacing);
            if (plain.piece < 0) {
              band.open.band(I, j) = 1;
              band.friction(I, j) = 0;
              band.distance(I, j) = wall_depth;
              band.nearest(I, j) = {};
              if (needs.deforms) band.deformation(I, j) = {};
              if (stores_speed) speed(I, j) = 0;
              continue;
            }
            int const body = scene.pieces[plain.piece].body;
            auto const wall = with_slopes(scene, plain, x, poses[body]);
            auto const d = wall.distance / grid.spacing;
            T const open = T(face_openness(d, wall.normal, j));
            band.open.band(I, j) = open;
            band.friction(I, j) = open > 0 ? T(face_friction(d, wall.normal)) : T(0);
            if (open > 0) band.normal(I, j) = converted<T>(resized<D>(wall.normal));
            band.distance(I, j) = Real<T>(value_of(d));
            band.nearest(I, j) = {body, converted<T>(wall.arm)};
            if (needs.deforms) {
              Deformation const deformation = scene.copy().deformation(
                  plain, values_of(poses[body].velocity), values_of(poses[body].spin), needs.since);
              band.deformation(I, j) = {converted<Real<T>>(resized<D>(deformation.velocity)),
                                        Real<T>(deformation.acceleration[j])};
            }
            if (stores_speed) speed(I, j) = band.velocity(I, j)[j];
          }
        });
  }

  template <class Custom>
  void measure_centres(Scene<Custom> const& scene) const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = view();
    for_each(
        "measure centres", measured(), KOKKOS_LAMBDA(Index<D> I) {
          int const slot = band.cells.tiles.slot(I);
          if (!band.duty.is_due(slot)) return;
          Wall const wall =
              band.duty.narrowed(scene, slot)
                  .nearest(resized<3>(grid.centre(first_copy(grid, I))), wall_depth * grid.spacing);
          double const d = wall.distance / grid.spacing;
          band.centre(I) = {Real<T>(openness(d)), Real<T>(wall_friction(d, wall.normal)),
                            wall.piece < 0 ? 0 : scene.pieces[wall.piece].body, Real<T>(d),
                            converted<Real<T>>(resized<D>(wall.normal))};
        });
  }

  /// The solid share of a cell dilates as the velocity of the bodies does. Between two bodies, only
  /// their overlap does, since the fluid there is squeezed out.
  void measure_dilatation() const {
    Grid<D> const grid = grid_;
    Band<T, D> const band = view();
    for_each(
        "measure dilatation", band.cells, KOKKOS_LAMBDA(Index<D> I) {
          band.dilatation.band(I) = 0;
          if (!grid.cells().contains(I) || band.is_still(I)) return;
          T const open = band.open.of_cell(I);
          if (open == 1) return;
          T spread = 0;
          bool shared = false;
          for (int j = 0; j < D; ++j) {
            Index<D> const J = I + delta(j);
            if (band.cells.tiles.slot(J) < 0) return;
            spread += band.velocity(J, j)[j] - band.velocity(I, j)[j];
            shared = shared || band.nearest(I, j).body != band.nearest(I, 0).body ||
                     band.nearest(J, j).body != band.nearest(I, 0).body;
          }
          band.dilatation.band(I) = spread * (shared ? max(1 - 2 * open, T(0)) : 1 - open);
        });
  }

 private:
  struct CoverStore {
    TileSet<D> tiles;
    Buffer<T> open{};
    Buffer<T> speed{};
  };

  bool has_speed() const { return needs_.moves || needs_.has_ports || is_dual<T>; }

  /// Fits the buffers to the tiles, and returns whether any of them has lost its values.
  bool make_room() {
    std::int64_t const bytes = allocated_bytes();
    std::int64_t const cells = std::int64_t{now_.tiles.tiles().size} * tile_cells<D>;
    fit(now_.open);
    fit(friction_);
    fit(normal_);
    fit(distance_);
    fit(nearest_);
    if (has_speed()) fit(now_.speed);
    if (needs_.deforms) fit(deformation_);
    if (needs_.has_ports) fit(ports_);
    if (needs_.dilates) reserve(dilatation_, "band", cells);
    if (needs_.centres) reserve(centres_, "band", cells);
    return allocated_bytes() != bytes;
  }

  /// The faces of this rank's cells, and of its ghosts that are copies of cells.
  static Region<D> measured_cells(Grid<D> const& grid) {
    Region<D> const own = share_of(grid.cells());
    if (own.size() == 0) return {};
    auto const wraps = converted<int>(grid.periodic);
    return overlap<D>({own.lower - filled<D>(2), own.upper + filled<D>(2)},
                      {-2 * wraps, grid.corners().upper + wraps});
  }

  Grid<D> grid_;
  Region<D> measured_;
  BandTiles<D> tiles_;
  CoverStore now_{TileSet<D>(measured_)};
  CoverStore before_{TileSet<D>(measured_)};
  Buffer<T> friction_;
  Buffer<Vec<T, D>> normal_;
  Buffer<Real<T>> distance_;
  Buffer<NearestWall<T>> nearest_;
  Buffer<FaceDeformation<T, D>> deformation_;
  Buffer<T> dilatation_;
  Buffer<std::uint8_t> ports_;
  Buffer<Centre<Real<T>, D>> centres_;
  PoseOf<Wide<T>> const* poses_ = nullptr;
  Buffer<Real<T>> roughness_;
  BandNeeds needs_;
  TileDuty duty_;
};

}  // namespace nuphar::detail
