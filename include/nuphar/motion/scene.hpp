// All the bodies of a case at one time, as kernels and the host query them.
#pragma once

#include "nuphar/motion/pose.hpp"
#include "nuphar/shape/shape_code.hpp"
#include "nuphar/shape/wall.hpp"

namespace nuphar::detail {

/// A body, or one of the parts that a body unites.
struct Piece {
  int body = 0;
  int first_term = 0;
  int terms = 0;
  double scale = 1;
  double sign = 1;       ///< -1 where the fluid is inside the shape.
  bool rough = false;    ///< Its distance is a formula's, and true only near its walls.
  bool carved = false;   ///< It has a difference in it.
  bool slender = false;  ///< It may have parts that are too thin for the grid.
  bool deforms = false;
  Vec3 position{};
  Mat3 axes{};
  Box box;        ///< Around its solid, or one periodic image of that.
  Vec3 anchor{};  ///< Along a periodic axis, the shape is sought within half a period of this arm,
  Vec<bool, 3> overhangs{};  ///< or where it overhangs, within a whole one.

  NUPHAR_INLINE Vec3 to_shape(Vec3 const& arm) const { return multiply(axes, arm) / scale; }
};

/// For each cube of a coarse grid, the pieces that come within `margin` cells of it, in order.
struct Bins {
  static constexpr int margin = tile_edge;

  Grid<3> grid;
  int const* starts = nullptr;
  int const* members = nullptr;
};

/// What a wall's change of shape adds to the motion of its body.
struct Deformation {
  Vec3 velocity{};
  Vec3 acceleration{};
};

template <class Custom>
struct Scene {
  Grid<3> grid;
  int dimensions = 3;
  double time = 0;
  ShapeCode<Custom> code;
  Piece const* pieces = nullptr;
  Bins bins;
  bool thickens = true;
  int only_body = -1;  ///< If not negative, no other body is seen.

  /// The nearest wall, or none if it is beyond `limit`.
  NUPHAR_OUTLINE Wall nearest(Vec3 const& x, double limit) const {
    int neighbours = 0;
    Wall const wall = closest(x, limit, neighbours);
    if (neighbours < 2) return wall;
    return past_seams(
        grid, [&](Vec3 const& y) { return closest(y, infinity, neighbours); }, wall, x, 1);
  }

  /// The same. Where only a lone primitive is near it makes no calls, which are slow on a GPU.
  NUPHAR_INLINE Wall nearest_inlined(Vec3 const& x, double limit) const {
    int count = 0;
    int only = 0;
    each_near(x, [&](int n) {
      if (gap(pieces[n].box, x) > limit + thinnest_wall / 2 * grid.spacing) return;
      only = n;
      ++count;
    });
    Wall none;
    none.distance = limit;
    if (count == 0) return none;
    Piece const& piece = pieces[only];
    Term const& term = code.terms[piece.first_term];
    if (count > 1 || piece.terms > 1 || piece.slender || term.transforms > 0 ||
        term.primitive.kind >= Primitive::Kind::polygon) {
      return nearest(x, limit);
    }
    Wall const wall = nearest_image(only, x, [&](Vec3 const& y) {
      return Facet{normalised(term.primitive.exact(y)), piece.first_term};
    });
    if (is_flat(wall) && wall.distance <= hair * grid.spacing) return nearest(x, limit);
    return piece.sign * wall.distance >= limit ? none : inverted(piece, wall);
  }

  NUPHAR_OUTLINE Wall wall_of(int n, Vec3 const& x) const {
    Piece const& piece = pieces[n];
    auto const read = [&](Vec3 const& y) { return surface_of(n, y); };
    Wall wall = read(x);
    // A lone primitive can be flush only with a side of the domain or with its own image.
    bool const may_be_flush = piece.terms > 1 || is_flat(wall);
    for (int side = 1; may_be_flush && side >= (piece.carved ? -1 : 1); side -= 2) {
      wall = past_seams(grid, read, wall, x, side);
    }
    if (!piece.slender || !thickens) return inverted(piece, wall);
    return thickened(
        grid, [&](Vec3 const& y) { return inverted(piece, read(y)); }, inverted(piece, wall), x);
  }

  /// With the mean acceleration since the time `since`, on a body that travels and spins like this.
  NUPHAR_OUTLINE Deformation deformation(Wall const& wall, Vec3 const& travel, Vec3 const& spin,
                                         double since) const {
    Piece const& piece = pieces[wall.piece];
    if (!piece.deforms) return {};
    auto const to_domain = [&](Vec3 const& v) { return piece.scale * dot(v, piece.axes); };
    Vec3 const x = piece.to_shape(wall.arm);
    Drift const now = code.drift(wall.term, x, time);
    Vec3 const velocity = to_domain(now.velocity);
    if (since == time) return {velocity};
    double const dt = time - since;
    Drift const before = code.drift(wall.term, x - dt * now.velocity, since);
    double const swelling = 2 * (before.density - now.density) / (before.density + now.density);
    // The last term is the momentum of the solid that swelling adds.
    return {velocity, to_domain(now.velocity - before.velocity) / dt + 2 * cross(spin, velocity) +
                          (abs(swelling) < 1 ? swelling / dt : 0) *
                              (travel + cross(spin, wall.arm) + velocity)};
  }

  NUPHAR_INLINE Vec3 flex_velocity(Wall const& wall) const {
    return deformation(wall, {}, {}, time).velocity;
  }

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Calls visit(n) for each piece that may be within Bins::margin of x.
  NUPHAR_INLINE void each_near(Vec3 const& x, auto const& visit) const {
    Vec3 const inside = grid.middle() + wrapped(x - grid.middle());
    auto const bin = bins.grid.cells().rank(cell_at(bins.grid, inside));
    for (int k = bins.starts[bin]; k < bins.starts[bin + 1]; ++k) {
      if (only_body < 0 || pieces[bins.members[k]].body == only_body) visit(bins.members[k]);
    }
  }

  NUPHAR_END_TAKING_CLOSURES

  /// The shortest of the periodic images of a vector.
  NUPHAR_INLINE Vec3 wrapped(Vec3 const& v) const {
    return vec<3>([&](auto j) {
      double const period = grid.extent()[j];
      return grid.periodic[j] ? v[j] - period * floor(v[j] / period + 0.5) : v[j];
    });
  }

  /// The distance from x to a box or to the nearest of its images.
  NUPHAR_INLINE double gap(Box const& box, Vec3 const& x) const {
    return sqrt(box.gap_squared(box.middle() + wrapped(x - box.middle())));
  }

  /// The middle of a cube of cells, from its lowest.
  NUPHAR_INLINE Vec3 middle_of(Index<3> const& lowest, int cells) const {
    Vec3 const x = grid.corner(lowest) + filled<3>(cells * grid.spacing / 2);
    return {x[0], x[1], dimensions == 2 ? 0 : x[2]};
  }

  /// Bounds, in cells, on the distance of a piece over a cube of cells.
  NUPHAR_OUTLINE Vec<double, 2> range(int n, Index<3> const& lowest, int cells) const {
    Piece const& piece = pieces[n];
    double const h = grid.spacing;
    double const radius = cells * sqrt(1.0 * dimensions) / 2;
    double const dilatation = piece.slender ? thinnest_wall / 2 : 0;
    Vec3 const middle = middle_of(lowest, cells);
    double const clear = gap(piece.box, middle) / h - radius - dilatation;
    if (clear >= wall_reach) return {clear, infinity};
    Vec<double, 2> bounds{infinity, -infinity};
    if (!piece.rough) {
      double const d = piece.sign * surface_of(n, middle).distance / h;
      if (abs(d) > radius + wall_depth) return {d - radius - dilatation, d + radius};
    }
    // The cube is sampled in halves, or for a rough distance at its corners and mid-points.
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
    return {bounds[0] - slack - dilatation, bounds[1] + slack};
  }

  /// Whether a tile of cells is in a body or within reach of one.
  NUPHAR_INLINE bool touches(Index<3> const& tile) const {
    Index<3> const lowest = int{tile_edge} * tile;
    bool found = false;
    each_near(middle_of(lowest, tile_edge),
              [&](int n) { found = found || range(n, lowest, tile_edge)[0] < wall_reach; });
    return found;
  }

 private:
  /// Whether its normal lies along an axis.
  NUPHAR_INLINE static bool is_flat(Wall const& wall) {
    return max<3>([&](auto j) { return abs(wall.normal[j]); }) > 1 - 1e-9;
  }

  NUPHAR_INLINE static Wall inverted(Piece const& piece, Wall wall) {
    wall.distance *= piece.sign;
    wall.normal = piece.sign * wall.normal;
    return wall;
  }

  /// Also counts the pieces that are near enough to share a seam.
  NUPHAR_OUTLINE Wall closest(Vec3 const& x, double limit, int& neighbours) const {
    Wall wall;
    wall.distance = limit;
    each_near(x, [&](int n) {
      double const clear = gap(pieces[n].box, x);
      if (clear < wall_depth * grid.spacing) ++neighbours;
      double const dilatation = pieces[n].slender ? thinnest_wall / 2 * grid.spacing : 0;
      if (clear > max(wall.distance, 0.0) + dilatation || std::isnan(wall.distance)) return;
      Wall const own = wall_of(n, x);
      if (!(own.distance >= wall.distance)) wall = own;
    });
    return wall;
  }

  /// The wall of a piece's shape, before any inversion.
  NUPHAR_OUTLINE Wall surface_of(int n, Vec3 const& x) const {
    Piece const& piece = pieces[n];
    double const cell = grid.spacing / piece.scale;
    // Without this surface, a sheet of no thickness would pass for the trace of a flush cut.
    double const surface = piece.carved ? 2 * hair * cell : 0;
    return nearest_image(n, x, [&](Vec3 const& y) {
      return code.surface(piece.first_term, piece.terms, piece.body, y, time, surface, 1e-4 * cell);
    });
  }

  /// The nearest of the periodic images of a piece, whose shape(y) is a Facet in its own axes.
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
