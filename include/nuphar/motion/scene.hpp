// The geometry of all the bodies of a case at one time. Kernels and the host query it with the same
// code.
#pragma once

#include "nuphar/motion/pose.hpp"
#include "nuphar/shape/shape_code.hpp"
#include "nuphar/shape/wall.hpp"

namespace nuphar::detail {

/// The unit in which geometry is searched: a whole body, or one part of a body that is a union of
/// shapes.
struct Piece {
  int body = 0;        ///< The index of the body that it belongs to.
  int first_term = 0;  ///< Its shape is `terms` consecutive Terms, from this one on.
  int terms = 0;
  double scale = 1;
  double sign = 1;       ///< It is -1 if the fluid is inside the shape, and otherwise 1.
  double width = 0;      ///< None of its parts is thinner than this.
  bool rough = false;    ///< Its distance comes from a formula, and is exact only near walls.
  bool carved = false;   ///< Its shape subtracts one shape from another.
  bool deforms = false;  ///< Its shape changes with time.
  bool moves = false;    ///< Its body moves or deforms.
  Vec3 position{};       ///< The position of its body's origin.
  Mat3 axes{};           ///< The axes of its body.
  /// A bounding box of its solid. In a periodic domain it bounds one periodic image.
  Box box;
  /// The offset from the body's origin to about the middle of the piece. Along a periodic axis, the
  /// shape is evaluated at that image of a point which is within half a period of the anchor.
  Vec3 anchor{};
  /// The periodic axes along which the piece is so long that the second nearest image of a point
  /// must be evaluated too.
  Vec<bool, 3> overhangs{};

  /// Converts an offset from the body's origin into the coordinates of its shape.
  NUPHAR_INLINE Vec3 to_shape(Vec3 const& arm) const { return 1 / scale * multiply(axes, arm); }
};

/// A coarse grid of cubic bins, which lists for each bin the pieces that come within `margin` cells
/// of it. The pieces of bin b are members[starts[b]] to members[starts[b + 1] - 1], in ascending
/// order.
struct Bins {
  static constexpr int margin = tile_edge;

  Grid<3> grid;
  int const* starts = nullptr;
  int const* members = nullptr;
};

/// The velocity and the acceleration that a body's change of shape adds to its rigid motion.
struct Deformation {
  Vec3 velocity{};
  Vec3 acceleration{};
};

enum class Among { all, fixed, moving };

/// Answers geometric questions about the bodies, above all which wall is nearest to a point. It
/// only points to its arrays, so a kernel can capture it by value. `Custom` evaluates the distance
/// functions of a user's program.
template <class Custom>
struct Scene {
  Grid<3> grid;  ///< The domain, in the cells of the level that the scene is seen from.
  int dimensions = 3;
  double time = 0;
  ShapeCode<Custom> code;
  Piece const* pieces = nullptr;
  Bins bins;
  bool thickens = true;  ///< Whether parts that are too thin for the grid are thickened.
  int only_body = -1;    ///< If it is not negative, queries ignore all bodies but this one.
  Among among = Among::all;

  /// Returns this scene with only some of its bodies.
  NUPHAR_INLINE Scene of(Among some) const {
    Scene fewer = *this;
    fewer.among = some;
    return fewer;
  }

  /// Returns the wall that is nearest to x. If no wall is within the distance `limit`, the result's
  /// `piece` is negative. A seam, where two solids lie flush against each other, is not a wall.
  NUPHAR_OUTLINE Wall nearest(Vec3 const& x, double limit) const {
    int neighbours = 0;
    Wall const wall = closest(x, limit, neighbours);
    if (neighbours < 2) return wall;
    return past_seams(
        grid, [&](Vec3 const& y) { return closest(y, infinity, neighbours); }, wall, x, 1);
  }

  /// A kernel that seldom calls a function that is not inlined should call it on a copy. The call
  /// needs the scene's address, and if that were a capture's, every thread on a GPU would start by
  /// copying all of the kernel's captures to slow memory.
  NUPHAR_INLINE Scene copy() const { return *this; }

  /// Returns the same as `nearest`. In the common case that only a single simple primitive is
  /// nearby, it makes no function calls, which are slow on a GPU.
  NUPHAR_INLINE Wall nearest_inlined(Vec3 const& x, double limit) const {
    int count = 0;
    int only = 0;
    each_near(x, [&](int n) {
      if (gap_squared(pieces[n].box, x) > square(limit + thinnest_wall / 2 * grid.spacing)) return;
      only = n;
      ++count;
    });
    Wall none;
    none.distance = limit;
    if (count == 0) return none;
    Piece const& piece = pieces[only];
    Term const& term = code.terms[piece.first_term];
    if (count > 1 || piece.terms > 1 || is_slender(piece) || term.transforms > 0 ||
        term.primitive.kind >= Primitive::Kind::polygon) {
      return copy().nearest(x, limit);
    }
    Wall const wall = nearest_image(only, x, [&](Vec3 const& y) {
      return Facet{normalised(term.primitive.exact(y)), piece.first_term};
    });
    if (is_flat(wall) && wall.distance <= flush_gap * grid.spacing) return copy().nearest(x, limit);
    return piece.sign * wall.distance >= limit ? none : inverted(piece, wall);
  }

  /// Returns the wall of piece n that is nearest to x, after skipping seams and thickening thin
  /// parts.
  NUPHAR_OUTLINE Wall wall_of(int n, Vec3 const& x) const {
    Piece const& piece = pieces[n];
    auto const read = [&](Vec3 const& y) { return surface_of(n, y); };
    Wall wall = read(x);
    // A single primitive can be flush only with a side of the domain or with its own periodic
    // image, and in both cases its normal lies along an axis.
    bool const may_be_flush = piece.terms > 1 || is_flat(wall);
    for (int side = 1; may_be_flush && side >= (piece.carved ? -1 : 1); side -= 2) {
      wall = past_seams(grid, read, wall, x, side);
    }
    if (!is_slender(piece) || !thickens) return inverted(piece, wall);
    return thickened(
        grid, [&](Vec3 const& y) { return inverted(piece, read(y)); }, inverted(piece, wall), x);
  }

  /// Returns the motion of the solid at a wall that is due to the body's change of shape. `travel`
  /// and `spin` are the body's velocity and angular velocity. The acceleration is the mean since
  /// the time `since`, and includes the Coriolis term.
  NUPHAR_OUTLINE Deformation deformation(Wall const& wall, Vec3 const& travel, Vec3 const& spin,
                                         double since) const {
    Piece const& piece = pieces[wall.piece];
    if (!piece.deforms) return {};
    auto const to_domain = [&](Vec3 const& v) { return piece.scale * dot(v, piece.axes); };
    Vec3 const x = piece.to_shape(wall.arm);
    MaterialMotion const now = code.material_motion(wall.term, x, time);
    Vec3 const velocity = to_domain(now.velocity);
    if (since == time) return {velocity};
    double const dt = time - since;
    MaterialMotion const before = code.material_motion(wall.term, x - dt * now.velocity, since);
    double const swelling = 2 * (before.density - now.density) / (before.density + now.density);
    // Where the solid swells, the last term accounts for the momentum of the volume that it gains.
    return {velocity, to_domain(now.velocity - before.velocity) / dt + 2 * cross(spin, velocity) +
                          (abs(swelling) < 1 ? swelling / dt : 0) *
                              (travel + cross(spin, wall.arm) + velocity)};
  }

  /// Returns the velocity of the solid at a wall that is due to the body's change of shape.
  NUPHAR_INLINE Vec3 deformation_velocity(Wall const& wall) const {
    return deformation(wall, {}, {}, time).velocity;
  }

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Calls visit(n) for each piece n that may be within Bins::margin cells of x.
  NUPHAR_INLINE void each_near(Vec3 const& x, auto const& visit) const {
    Vec3 const inside = grid.middle() + wrapped(x - grid.middle());
    auto const bin = bins.grid.cells().rank(cell_at(bins.grid, inside));
    for (int k = bins.starts[bin]; k < bins.starts[bin + 1]; ++k) {
      Piece const& piece = pieces[bins.members[k]];
      if (among == (piece.moves ? Among::fixed : Among::moving)) continue;
      if (only_body < 0 || piece.body == only_body) visit(bins.members[k]);
    }
  }

  NUPHAR_END_TAKING_CLOSURES

  /// Returns the shortest vector that differs from v by whole periods of the domain.
  NUPHAR_INLINE Vec3 wrapped(Vec3 const& v) const {
    return vec<3>([&](auto j) {
      double const period = grid.extent()[j];
      return grid.periodic[j] ? v[j] - period * floor(1 / period * v[j] + 0.5) : v[j];
    });
  }

  /// Returns the distance from x to a box, or to the nearest of the box's periodic images.
  NUPHAR_INLINE double gap(Box const& box, Vec3 const& x) const {
    return sqrt(gap_squared(box, x));
  }

  NUPHAR_INLINE double gap_squared(Box const& box, Vec3 const& x) const {
    return box.gap_squared(box.middle() + wrapped(x - box.middle()));
  }

  /// Returns the centre of the cube that starts at cell `lowest` and is `cells` cells wide.
  NUPHAR_INLINE Vec3 middle_of(Index<3> const& lowest, int cells) const {
    Vec3 const x = grid.corner(lowest) + filled<3>(cells * grid.spacing / 2);
    return {x[0], x[1], dimensions == 2 ? 0 : x[2]};
  }

  /// Returns a lower and an upper bound, in cells, on the signed distance to piece n within the
  /// cube that starts at cell `lowest` and is `cells` cells wide.
  NUPHAR_OUTLINE Vec<double, 2> range(int n, Index<3> const& lowest, int cells) const {
    Piece const& piece = pieces[n];
    double const h = grid.spacing;
    double const radius = cells * sqrt(1.0 * dimensions) / 2;
    double const thickening = is_slender(piece) ? thinnest_wall / 2 : 0;
    Vec3 const middle = middle_of(lowest, cells);
    double const clear = gap(piece.box, middle) / h - radius - thickening;
    if (clear >= wall_reach) return {clear, infinity};
    Vec<double, 2> bounds{infinity, -infinity};
    if (!piece.rough) {
      double const d = piece.sign * surface_of(n, middle).distance / h;
      if (abs(d) > radius + wall_depth) return {d - radius - thickening, d + radius};
    }
    // The distance is sampled at the centres of the cube's octants. A rough distance is sampled at
    // three points along each axis instead: both ends and the middle.
    int const count = piece.rough ? 3 : 2;
    Region<3> const samples{{}, {count, count, dimensions == 3 ? count : 1}};
    for (int k = 0; k < samples.size(); ++k) {
      Vec3 const from_middle =
          converted<double>(2 * samples.cell(k) + filled<3>(1) - samples.upper) / 4;
      double const d = piece.sign * surface_of(n, middle + cells * h * from_middle).distance / h;
      if (std::isnan(d)) return {-infinity, infinity};
      bounds = {min(bounds[0], d), max(bounds[1], d)};
    }
    double const slack = piece.rough ? radius : radius / 2;
    return {bounds[0] - slack - thickening, bounds[1] + slack};
  }

  /// Returns whether the tile that starts at cell `lowest` may have cells inside a body, or within
  /// `wall_reach` cells of one.
  NUPHAR_INLINE bool touches(Index<3> const& lowest) const {
    bool found = false;
    each_near(middle_of(lowest, tile_edge),
              [&](int n) { found = found || copy().range(n, lowest, tile_edge)[0] < wall_reach; });
    return found;
  }

 private:
  /// Returns whether a piece may have parts that are too thin for the grid.
  NUPHAR_INLINE bool is_slender(Piece const& piece) const {
    return piece.width < sealing_wall * grid.spacing;
  }

  /// Returns whether a wall's normal lies along an axis of the grid.
  NUPHAR_INLINE static bool is_flat(Wall const& wall) {
    return max<3>([&](auto j) { return abs(wall.normal[j]); }) > 1 - 1e-9;
  }

  /// Swaps the solid and the fluid of a wall if its piece has the fluid inside.
  NUPHAR_INLINE static Wall inverted(Piece const& piece, Wall wall) {
    wall.distance *= piece.sign;
    wall.normal = piece.sign * wall.normal;
    return wall;
  }

  /// Returns the nearest wall of any piece, without regard to seams between pieces. It adds to
  /// `neighbours` the number of pieces that are near enough to x to share a seam.
  NUPHAR_OUTLINE Wall closest(Vec3 const& x, double limit, int& neighbours) const {
    Wall wall;
    wall.distance = limit;
    each_near(x, [&](int n) {
      double const clear = gap(pieces[n].box, x);
      if (clear < wall_depth * grid.spacing) ++neighbours;
      double const thickening = is_slender(pieces[n]) ? thinnest_wall / 2 * grid.spacing : 0;
      if (clear > max(wall.distance, 0.0) + thickening || std::isnan(wall.distance)) return;
      Wall const own = wall_of(n, x);
      if (!(own.distance >= wall.distance)) wall = own;
    });
    return wall;
  }

  /// Returns the nearest point of the surface of piece n as its shape defines it, before any
  /// inversion or thickening.
  NUPHAR_OUTLINE Wall surface_of(int n, Vec3 const& x) const {
    Piece const& piece = pieces[n];
    double const cell = grid.spacing / piece.scale;
    // A shape with a subtraction is grown very slightly. Otherwise a sheet of zero thickness could
    // not be told from the seam that a flush cut leaves.
    double const surface = piece.carved ? 2 * flush_gap * cell : 0;
    return nearest_image(n, x, [&](Vec3 const& y) {
      return code.surface(piece.first_term, piece.terms, piece.body, y, time, surface, 1e-4 * cell);
    });
  }

  /// Returns the nearest wall among the periodic images of piece n. shape(y) gives the nearest
  /// Facet to a point y in the coordinates of the piece's shape.
  NUPHAR_INLINE Wall nearest_image(int n, Vec3 const& x, auto const& shape) const {
    Piece const& piece = pieces[n];
    Vec3 const from_anchor = wrapped(x - piece.position - piece.anchor);
    int const twofold = sum<3>([&](auto j) { return int{piece.overhangs[j]} << j; });
    Wall wall;
    for (int image = 0; image <= twofold; ++image) {
      if ((image & ~twofold) != 0) continue;
      Vec3 const arm = vec<3>([&](auto j) {
        if (!grid.periodic[j]) return x[j] - piece.position[j];
        return piece.anchor[j] + from_anchor[j] -
               (image >> j & 1) * copysign(grid.extent()[j], from_anchor[j]);
      });
      Facet const own = shape(piece.to_shape(arm));
      if (piece.scale * own.distance >= wall.distance) continue;
      wall = {{piece.scale * own.distance, dot(own.normal, piece.axes)}, arm, {}, n, own.term};
    }
    return wall;
  }
};

}  // namespace nuphar::detail
