// The nearest wall to a point, and two corrections to what a shape's distance says of it.
#pragma once

#include "nuphar/grid/grid.hpp"
#include "nuphar/shape/box.hpp"
#include "nuphar/shape/wall_profile.hpp"

namespace nuphar::detail {

/// The wall nearest to a point. Its distance is positive in the fluid, and its normal points into
/// the fluid.
struct Wall : Surface {
  Vec3 arm{};    ///< The offset from the body's origin to the point.
  Vec3 shift{};  ///< The offset from the point to where the shape was evaluated for it.
  int piece = -1;
  int term = 0;
  double thickness = infinity;  ///< The true thickness, if the wall had to be thickened.

  /// Returns the point of the wall that is nearest to x.
  NUPHAR_INLINE Vec3 foot(Vec3 const& x) const { return x + shift - distance * normal; }
};

/// Surfaces that are closer together than this many cells count as one.
inline constexpr double flush_gap = 1e-3;

NUPHAR_INLINE bool is_beyond_a_side(Grid<3> const& grid, Vec3 const& x) {
  return sum<3>([&](auto j) {
           return int{!grid.periodic[j] && abs(x[j] - grid.middle()[j]) > grid.extent()[j] / 2};
         }) > 0;
}

NUPHAR_BEGIN_TAKING_CLOSURES

/// Ignores a flat surface that is flush with a side of the domain or with an opposing surface,
/// since it is no wall. The shape is evaluated a cell deeper each time, until the nearest wall is a
/// real one or is out of reach. `sense` is 1 to correct points in the solid, and -1 to correct
/// points in the fluid.
NUPHAR_INLINE Wall past_seams(Grid<3> const& grid, auto const& read, Wall wall, Vec3 const& x,
                              double sense) {
  double const h = grid.spacing;
  for (int pass = 0; pass < 3 * wall_depth; ++pass) {
    double const depth = -sense * wall.distance / h;
    if (!(depth >= -flush_gap && depth < wall_depth - flush_gap)) break;
    Vec3 const at = x + wall.shift;
    Vec3 const out = sense * wall.normal;
    auto const is_along = [&](Wall const& other, double sign) {
      return norm(other.normal - sign * wall.normal) < 1e-4;
    };
    Vec3 const beyond = wall.foot(x) + 2 * flush_gap * h * out;
    if (!is_beyond_a_side(grid, beyond)) {
      Wall const other = read(beyond);
      if (!(sense * other.distance < 0 && is_along(other, -1))) break;
    }
    Vec3 aside = 0.1 * h * Vec3{0.5, 0.7, 0.6};
    aside -= dot(aside, out) * out;
    if (!is_along(read(at + aside), 1) && !is_along(read(at - aside), 1)) break;
    Vec3 const deeper = at - (floor(depth + flush_gap) + 1 - depth) * h * out;
    Wall const inner = read(deeper);
    if (sense * (inner.distance - wall.distance) > flush_gap * h) break;
    wall.distance = inner.distance;
    wall.normal = inner.normal;
    wall.shift = deeper + inner.shift - x;
  }
  return wall;
}

/// Looks through the solid behind a wall for one that faces the other way. If that is near, the
/// wall is moved out and made steeper, so that it holds back the flow.
NUPHAR_INLINE Wall thickened(Grid<3> const& grid, auto const& read, Wall wall, Vec3 const& x) {
  double const h = grid.spacing;
  if (!(wall.distance > -h && wall.distance < (wall_reach + thinnest_wall / 2) * h)) return wall;
  double const length = sealing_wall / 2 * h;
  Surface near = wall;
  Vec3 foot = wall.foot(x);
  // From the edge of a plate, one step is needed to reach either of its broad surfaces, and from
  // its corner two are. The last step then crosses the plate.
  for (int look = 0; look < 3; ++look) {
    Vec3 const probe = foot - length * near.normal;
    Wall const far = read(probe);
    foot = far.foot(probe);
    double const facing = -dot(near.normal, far.normal);
    if (!(facing > -0.5) || is_beyond_a_side(grid, foot + 2 * flush_gap * h * far.normal)) break;
    if (facing > 0.6) {
      double const half = clamp((facing * length - far.distance) / (1 + facing), 0.0, length);
      double const from_middle = (wall.distance + half) * sqrt((1 + facing) / 2);
      wall.distance = min(wall.distance, h * thin_wall_distance(from_middle / h));
      wall.thickness = 2 * half;
      break;
    }
    near = far;
  }
  return wall;
}

NUPHAR_END_TAKING_CLOSURES

}  // namespace nuphar::detail
