// All the bodies of a case at one time, as kernels and the host query them.
#pragma once

#include "nuphar/body/pose.hpp"
#include "nuphar/body/shape.hpp"
#include "nuphar/body/wall_profile.hpp"
#include "nuphar/grid/tiles.hpp"

namespace nuphar::detail {

/// In cells: a tile is in the band if a cell next to it comes this near to a solid.
inline constexpr double band_margin = wall_reach - 1;

struct Solid {
  Shape shape;
  bool invert = false;
  Pose pose;
  Vec3 anchor{};  ///< Along a periodic axis, the shape is sought within half a period of this arm,
  Vec<bool, 3> overhangs{};  ///< or where it overhangs, within a whole one.
};

/// The nearest wall to a point.
template <class G>
struct WallOf {
  G distance = infinity;  ///< Positive in the fluid.
  Vec<G, 3> normal{};     ///< Into the fluid.
  Vec<G, 3> arm{};        ///< From the body's origin to the point,
  Vec3 read_at{};         ///< and to where the shape was read for it.
  int body = -1;
};

using Wall = WallOf<double>;

/// `custom(body, x)` gives the distances of the shapes that a program defines.
template <class Shapes>
struct Scene {
  Grid<3> grid;
  Solid const* solids = nullptr;
  int count = 0;
  Shapes custom;

  NUPHAR_OUTLINE Wall nearest(Vec3 const& x) const {
    Wall wall;
    for (int body = 0; body < count; ++body) {
      Wall const own = wall_of(body, x);
      if (!(own.distance >= wall.distance)) wall = own;
    }
    return wall;
  }

  /// A shape that ends flush with a side of the domain, or with its own periodic image, has no wall
  /// there. It is read a cell deeper, until the nearest wall is a real one or out of reach.
  NUPHAR_INLINE Wall wall_of(int body, Vec3 const& x) const {
    double const h = grid.spacing;
    Wall wall = surface_of(body, x);
    Vec3 const arm = wall.arm;
    Vec3 at = x;
    for (int pass = 0; pass < 3 * wall_depth && is_flush(wall, at); ++pass) {
      at = at - (wall.distance + h * (std::floor(hair - wall.distance / h) + 1)) * wall.normal;
      Wall const inner = surface_of(body, at);
      if (inner.distance > wall.distance + hair * h) break;
      wall = inner;
    }
    double const sign = solids[body].invert ? -1 : 1;
    return {sign * wall.distance, sign * wall.normal, arm, wall.arm, body};
  }

  /// The same wall, with the derivatives that its body's shape and pose carry.
  template <class G>
  NUPHAR_INLINE WallOf<G> with_slopes(Wall const& wall, PoseOf<G> const& pose) const {
    if constexpr (is_dual<G>) {
      auto const shift = pose.position - values_of(pose.position);
      WallOf<G> const own = by_differences(wall.body, pose, wall.read_at - shift);
      double const sign = solids[wall.body].invert ? -1 : 1;
      // The values stay as they are, so that a run in dual numbers is the same run.
      auto const sloped = [&](double value, G const& from) { return G(value, sign * from.slope); };
      return {sloped(wall.distance, own.distance),
              vec<3>([&](auto j) { return sloped(wall.normal[j], own.normal[j]); }),
              wall.arm - shift,
              {},
              wall.body};
    } else {
      return wall;
    }
  }

  /// Whether a tile of cells is in or near a body.
  NUPHAR_INLINE bool touches(Index<3> const& tile, int dimensions) const {
    for (int body = 0; body < count; ++body) {
      if (range(body, tile, dimensions)[0] < band_margin * grid.spacing) return true;
    }
    return false;
  }

  /// Bounds on a body's distance over a tile and the cells next to it. A formula is only close to a
  /// distance near its surface, so it is sampled at the corners and mid-points too.
  NUPHAR_INLINE Vec<double, 2> range(int body, Index<3> const& tile, int dimensions) const {
    Vec3 centre = grid.corner(int{tile_edge} * tile + filled<3>(tile_edge / 2));
    if (dimensions == 2) centre[2] = 0;
    double const half = (tile_edge / 2.0 + 1) * grid.spacing;
    int const m = solids[body].shape.is_free_form() ? 1 : 0;
    Region<3> const samples{{-m, -m, dimensions == 3 ? -m : 0},
                            {m + 1, m + 1, dimensions == 3 ? m + 1 : 1}};
    Vec<double, 2> bounds{infinity, -infinity};
    for (int n = 0; n < samples.size(); ++n) {
      Index<3> const K = samples.cell(n);
      Vec3 const x = vec<3>([&](auto j) { return centre[j] + half * K[j]; });
      double const d = (solids[body].invert ? -1 : 1) * surface_of(body, x).distance;
      if (d != d) return {-infinity, infinity};  // NOLINT(misc-redundant-expression): NaN
      bounds = {min(bounds[0], d), max(bounds[1], d)};
    }
    double const reach = half * sqrt(1.0 * dimensions);
    return {bounds[0] - reach, bounds[1] + reach};
  }

 private:
  static constexpr double hair = 1e-6;  ///< In cells.

  /// Whether the surface nearest to x, a point in the shape, is flat and has no outside beyond it.
  NUPHAR_INLINE bool is_flush(Wall const& wall, Vec3 const& x) const {
    double const h = grid.spacing;
    if (!(wall.distance <= hair * h && wall.distance > (hair - wall_depth) * h)) return false;
    int axis = 0;
    while (axis < 3 && abs(wall.normal[axis]) < 1 - 1e-12) ++axis;
    if (axis == 3) return false;
    Vec3 const beyond = x + (2 * hair * h - wall.distance) * wall.normal;
    bool const hidden = grid.periodic[axis]
                            ? surface_of(wall.body, beyond).distance < 0
                            : abs(beyond[axis] - grid.middle()[axis]) > grid.extent()[axis] / 2;
    auto const flat = [&](double shift) {
      Vec3 const aside = vec<3>([&](auto j) { return x[j] + (j == axis ? 0 : shift); });
      return norm(surface_of(wall.body, aside).normal - wall.normal) < 1e-7;
    };
    return hidden && (flat(0.01 * h) || flat(-0.01 * h));
  }

  /// The nearest of the periodic images of a body's shape, before any inversion.
  NUPHAR_OUTLINE Wall surface_of(int body, Vec3 const& x) const {
    Solid const& solid = solids[body];
    Vec3 const period = grid.extent();
    int const twofold = sum<3>([&](auto j) { return int{solid.overhangs[j]} << j; });
    Wall wall;
    for (int image = 0; image <= twofold; ++image) {
      if ((image & ~twofold) != 0) continue;
      Wall const own = measure(
          body, vec<3>([&](auto j) {
            double arm = x[j] - solid.pose.position[j];
            if (!grid.periodic[j]) return arm;
            arm -= period[j] * std::floor((arm - solid.anchor[j]) / period[j] + 0.5);
            return (image >> j & 1) == 0 ? arm
                                         : arm - std::copysign(period[j], arm - solid.anchor[j]);
          }));
      if (!(own.distance >= wall.distance)) wall = own;
    }
    wall.body = body;
    return wall;
  }

  NUPHAR_INLINE Wall measure(int body, Vec3 const& arm) const {
    Solid const& solid = solids[body];
    if (solid.shape.kind == Shape::Kind::custom) return by_differences(body, solid.pose, arm);
    Vec3 const local = solid.pose.to_body(arm);
    auto const d =
        solid.shape(vec<3>([&](auto j) { return Dual<double, 3>::variable(local[j], j); }));
    return normalised(d.value, d.slope, solid.pose, arm);
  }

  /// A closure takes one type of number, so its gradient comes from differences.
  template <class G>
  NUPHAR_INLINE WallOf<G> by_differences(int body, PoseOf<G> const& pose,
                                         Vec<G, 3> const& arm) const {
    Shape const& shape = solids[body].shape;
    double const step = 1e-4 * grid.spacing;
    Vec<G, 7> d;
    for (int n = 0; n < 7; ++n) {
      Vec<G, 3> x = pose.to_body(arm);
      if (n < 6) x[n / 2] += n % 2 == 0 ? step : -step;
      if constexpr (is_dual<G>) {
        d[n] = shape.kind == Shape::Kind::custom ? custom(body, x) : shape(x);
      } else {
        d[n] = custom(body, x);
      }
    }
    return normalised(d[6], Vec<G, 3>{d[0] - d[1], d[2] - d[3], d[4] - d[5]} / (2 * step), pose,
                      arm);
  }

  /// Dividing by the gradient makes a distance of any formula that is zero on the surface.
  template <class G>
  NUPHAR_INLINE static WallOf<G> normalised(G const& d, Vec<G, 3> const& gradient,
                                            PoseOf<G> const& pose, Vec<G, 3> const& arm) {
    G const slope = norm(gradient);
    if (!(slope > 1e-30 && slope < infinity)) return {d, {1, 0, 0}, arm};
    return {d / slope, pose.to_domain(gradient / slope), arm};
  }
};

}  // namespace nuphar::detail
