// Owns the band's values, and measures them from the scene of the bodies.
#pragma once

#include "nuphar/immersed/band.hpp"
#include "nuphar/immersed/slopes.hpp"
#include "nuphar/immersed/wall_loops.hpp"

namespace nuphar::detail {

/// What the band has to hold, in addition to what rigid bodies that never overlap need.
struct BandNeeds {
  bool deforms = false;
  bool dilates = false;
  bool has_ports = false;
  double since = 0;  ///< The time from which accelerations are means.
  bool centres = false;
  bool moves = false;
  bool covered = false;  ///< Finer boxes will change the openness of some faces.
  bool follows = false;  ///< Only the moving bodies have changed since the last measurement.
};

/// Gives the middle of face (I, j). The two copies of a periodic face must agree to the bit.
template <int D>
NUPHAR_INLINE Vec3 face_point(Grid<D> const& grid, Index<D> const& I, int j) {
  return resized<3>(grid.face(first_copy(grid, I), j));
}

/// The lower faces of a cell lie less than so many cells from each other.
inline constexpr double faces_apart = 0.75;

/// If this finds no wall, then none reaches any lower face of the cell.
template <class Custom, int D>
NUPHAR_INLINE Wall nearest_to_face(Scene<Custom> const& scene, Grid<D> const& grid,
                                   Index<D> const& I, int j) {
  return scene.nearest_inlined(face_point(grid, I, j), (wall_reach + faces_apart) * grid.spacing);
}

/// Whether a face lies so deep in a rigid piece that the cell's other faces meet no fluid either.
NUPHAR_INLINE bool is_deep(Piece const& piece, Wall const& wall, double spacing) {
  return !piece.rough && !piece.deforms && wall.distance < -(wall_depth + faces_apart) * spacing;
}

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
            {tiles, shared_records_ > 0 ? records_.data() : nullptr},
            friction_.data(),
            has_normals() ? normal_.data() : nullptr,
            distance_.data(),
            nearest_.data(),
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

  WallCells<D> wall_cells() const {
    return {now_.tiles.tiles(), shared_records_ > 0 ? wall_cells_.data() : nullptr,
            record_count_ - shared_records_, cover_of(grid_.corners())};
  }

  /// The cells whose faces are measured.
  Inside<D> measured() const { return {measured_, now_.tiles.tiles()}; }

  /// Makes room in `buffer` for a value on each face of the band's records.
  template <class V>
  void fit(Buffer<V>& buffer) const {
    reserve(buffer, "band", D * record_count_);
  }

  /// Finds the tiles, and measures their faces.
  template <class Custom>
  void measure(Scene<Custom> const& scene, int bodies, PoseOf<Wide<T>> const* poses,
               BandNeeds const& needs) {
    if (needs.moves) std::swap(before_, now_);
    poses_ = poses;
    needs_ = needs;
    tiles_.select(now_.tiles, scene, !needs.follows);
    record_count_ = cell_count();
    shared_records_ = has_speed() || needs.deforms || needs.covered ? 0 : 1 + bodies;
    if (shared_records_ > 0) number_records(scene);
    bool const lost = make_room() || !needs.follows;
    duty_ = tiles_.plan(scene, lost);
    fill(ports_, 0);
    measure_faces(scene);
    if (needs.dilates) measure_dilatation();
    if constexpr (!is_dual<T>) {
      if (needs.centres) measure_centres(scene);
    }
  }

  /// Gives a record of its own to each cell that has a face near a wall.
  template <class Custom>
  void number_records(Scene<Custom> const& scene) {
    constexpr int own = -1;
    reserve(records_, "band", cell_count());
    fill(records_, WallRecords<D>::in_fluid);
    Grid<D> const grid = grid_;
    BandCells<int, D> const records{now_.tiles.tiles(), records_.data()};
    for_each(
        "find walls", measured(), KOKKOS_LAMBDA(Index<D> I) {
          int record = own;
          for (int j = 0; j < D && (j == 0 || record != own); ++j) {
            Wall const wall = nearest_to_face(scene, grid, I, j);
            double const d = wall.distance / grid.spacing;
            int shared = own;
            if (wall.piece < 0 || d >= wall_reach) shared = WallRecords<D>::in_fluid;
            if (d <= -wall_depth) shared = 1 + scene.pieces[wall.piece].body;
            record = j == 0 || shared == record ? shared : own;
          }
          records(I) = record;
        });
    int const first = shared_records_;
    record_count_ = first + number_selected(
                                "number records", checked_count(cell_count()),
                                KOKKOS_LAMBDA(int n) { return records.values[n] == own; },
                                KOKKOS_LAMBDA(int n, int k) { records.values[n] = first + k; });
    reserve(wall_cells_, "band", record_count_ - first);
    int* const list = wall_cells_.data();
    for_each(
        "number records", cell_count(), KOKKOS_LAMBDA(int n) {
          if (records.values[n] >= first) list[records.values[n] - first] = n;
        });
  }

  template <class Custom>
  void measure_faces(Scene<Custom> const& whole) const {
    BandNeeds const needs = needs_;
    PoseOf<Wide<T>> const* const poses = poses_;
    bool const stores_speed = has_speed();
    int const shared_records = shared_records_;
    Grid<D> const grid = grid_;
    Band<T, D> const band = view();
    auto const speed = on(now_.speed);
    for_each(
        "measure bodies", Inside<D>{measured_, band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          int const slot = band.cells.tiles.slot(I);
          if (!band.duty.is_due(slot)) return;
          Scene<Custom> const scene = band.duty.narrowed(whole, slot);
          auto const record = band.records.of(I);
          int const deep_in = record < shared_records ? static_cast<int>(record) - 1 : -1;
          Wall plain;
          // Well clear of the walls, what one face has found holds for the others too.
          bool is_clear = record < shared_records;
          for (int j = 0; j < D; ++j) {
            if (!is_clear) {
              plain = nearest_to_face(scene, grid, I, j);
              is_clear = plain.piece < 0 || is_deep(scene.pieces[plain.piece], plain, grid.spacing);
            } else if (j > 0) {
              plain.arm += vec<3>(
                  [&](auto k) { return grid.spacing / 2 * (int{k == j - 1} - int{k == j}); });
            }
            if (plain.piece < 0) {
              band.open.band(I, j) = deep_in < 0 ? 1 : 0;
              band.friction(I, j) = 0;
              band.distance(I, j) = deep_in < 0 ? wall_depth : -wall_depth;
              band.nearest(I, j) = {max(deep_in, 0)};
              if (needs.deforms) band.deformation(I, j) = {};
              if (stores_speed) speed(I, j) = 0;
              continue;
            }
            int const body = scene.pieces[plain.piece].body;
            auto const wall = with_slopes(scene, plain, face_point(grid, I, j), poses[body]);
            auto const d = wall.distance / grid.spacing;
            T const open = T(face_openness(d, wall.normal, j));
            band.open.band(I, j) = open;
            band.friction(I, j) = open > 0 ? T(face_friction(d, wall.normal)) : T(0);
            if (open > 0 && band.normals != nullptr)
              band.normal(I, j) = converted<T>(resized<D>(wall.normal));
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
  bool has_normals() const { return has_speed() || roughness_.data() != nullptr; }

  std::int64_t cell_count() const { return std::int64_t{now_.tiles.tiles().size} * tile_cells<D>; }

  /// Gives a view of `buffer` as values on the band's faces.
  template <class V>
  BandField<V, D> on(Buffer<V> const& buffer) const {
    return {now_.tiles.tiles(), buffer.data()};
  }

  /// Fits the buffers to the tiles, and returns whether any of them has lost its values.
  bool make_room() {
    std::int64_t const bytes = allocated_bytes();
    std::int64_t const cells = cell_count();
    fit(friction_);
    fit(distance_);
    fit(nearest_);
    if (has_normals()) fit(normal_);
    // CutFaces reads the first tile even of an empty cover.
    std::int64_t const faces = D * max(cells, tile_cells<D>);
    reserve(now_.open, "band", faces);
    if (has_speed()) reserve(now_.speed, "band", faces);
    if (needs_.deforms) reserve(deformation_, "band", D * cells);
    if (needs_.has_ports) reserve(ports_, "band", D * cells);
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
  Buffer<int> records_;
  Buffer<int> wall_cells_;
  int shared_records_ = 0;  ///< The records that cells share come first.
  std::int64_t record_count_ = 0;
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
