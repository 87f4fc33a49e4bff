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
  /// A formula may put its shape anywhere. So along a periodic axis it is sought both within half
  /// a period of the body's origin, and within half a period of this offset from it.
  Vec3 anchor{};
};

/// The nearest wall to a point.
struct Wall {
  double distance = infinity;  ///< Positive in the fluid.
  Vec3 normal{};               ///< Into the fluid.
  Vec3 arm{};                  ///< From the body's origin to the point.
  int body = -1;
};

struct Scene {
  Grid<3> grid;
  Solid const* solids = nullptr;
  int count = 0;

  NUPHAR_OUTLINE Wall nearest(Vec3 const& x) const {
    Wall wall;
    for (int body = 0; body < count; ++body) {
      Wall const own = wall_of(body, x);
      if (!(own.distance >= wall.distance)) wall = own;
    }
    return wall;
  }

  /// A body that ends flush with a side of the domain has no wall there: it is read a cell deeper.
  NUPHAR_INLINE Wall wall_of(int body, Vec3 const& x) const {
    Wall wall = surface_of(body, x);
    Vec3 const arm = wall.arm;
    // In a corner of the domain, that may hold for each axis in turn.
    Vec3 at = x;
    for (int pass = 0; pass < 3; ++pass) {
      Vec3 const deeper = past_flush_wall(wall, at);
      if (deeper == at) break;
      at = deeper;
      Wall const inner = surface_of(body, at);
      if (inner.distance > wall.distance + flush * grid.spacing) break;
      wall = inner;
    }
    wall.arm = arm;
    return wall;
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
    int const m = solids[body].shape.kind == Shape::Kind::formula ? 1 : 0;
    Region<3> const samples{{-m, -m, dimensions == 3 ? -m : 0},
                            {m + 1, m + 1, dimensions == 3 ? m + 1 : 1}};
    Vec<double, 2> bounds{infinity, -infinity};
    for (int n = 0; n < samples.size(); ++n) {
      Index<3> const K = samples.cell(n);
      Vec3 const x = vec<3>([&](auto j) { return centre[j] + half * K[j]; });
      double const d = surface_of(body, x).distance;
      if (d != d) return {-infinity, infinity};  // NOLINT(misc-redundant-expression): NaN
      bounds = {min(bounds[0], d), max(bounds[1], d)};
    }
    double const reach = half * sqrt(1.0 * dimensions);
    return {bounds[0] - reach, bounds[1] + reach};
  }

 private:
  static constexpr double flush = 1e-6;  ///< In cells.

  /// x, moved to a cell from the side if its nearest wall lies on that side or beyond.
  NUPHAR_INLINE Vec3 past_flush_wall(Wall const& wall, Vec3 const& x) const {
    double const h = grid.spacing;
    if (!(wall.distance <= flush * h && wall.distance > -h)) return x;
    return vec<3>([&](auto j) {
      double const out = wall.normal[j] > 0 ? 1 : -1;
      double const side = grid.middle()[j] + out * grid.extent()[j] / 2;
      bool const beyond = out * (x[j] - side) - wall.distance > -flush * h;
      return beyond && !grid.periodic[j] && abs(wall.normal[j]) > 0.99 ? side - out * h : x[j];
    });
  }

  /// The nearest of the body's periodic images.
  NUPHAR_OUTLINE Wall surface_of(int body, Vec3 const& x) const {
    Solid const& solid = solids[body];
    Vec3 const arm = x - solid.pose.position;
    Vec3 const first = wrapped(arm, {});
    Vec3 const second = wrapped(arm, solid.anchor);
    int const twofold = sum<3>([&](auto j) { return int{first[j] != second[j]} << j; });
    Wall wall;
    for (int image = 0; image <= twofold; ++image) {
      if ((image & ~twofold) != 0) continue;
      Wall const own = measure(
          solid, vec<3>([&](auto j) { return (image >> j & 1) != 0 ? second[j] : first[j]; }));
      if (!(own.distance >= wall.distance)) wall = own;
    }
    double const sign = solid.invert ? -1 : 1;
    return {sign * wall.distance, sign * wall.normal, wall.arm, body};
  }

  NUPHAR_INLINE Vec3 wrapped(Vec3 const& arm, Vec3 const& about) const {
    Vec3 const period = grid.extent();
    return vec<3>([&](auto j) {
      if (!grid.periodic[j]) return arm[j];
      return arm[j] - period[j] * std::floor((arm[j] - about[j]) / period[j] + 0.5);
    });
  }

  /// Dividing by the gradient makes a distance of any formula that is zero on the surface.
  NUPHAR_INLINE static Wall measure(Solid const& solid, Vec3 const& arm) {
    Vec3 const local = solid.pose.to_body(arm);
    auto const d =
        solid.shape(vec<3>([&](auto j) { return Dual<double, 3>::variable(local[j], j); }));
    double const slope = norm(d.slope);
    if (!(slope > 0 && slope < infinity)) return {d.value, {1, 0, 0}, arm};
    return {d.value / slope, solid.pose.to_domain(1 / slope * d.slope), arm};
  }
};

}  // namespace nuphar::detail
