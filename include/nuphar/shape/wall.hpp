// The nearest wall to a point, and two corrections to what a shape's distance says of it.
#pragma once

#include "nuphar/grid/grid.hpp"
#include "nuphar/shape/box.hpp"
#include "nuphar/shape/wall_profile.hpp"

namespace nuphar::detail {

/// Its distance is positive in the fluid, and its normal points there.
struct Wall : Surface {
  Vec3 arm{};    ///< From the body's origin to the point.
  Vec3 shift{};  ///< From the point to where the shape was read for it.
  int piece = -1;
  int term = 0;
  double thickness = infinity;  ///< The true one, where the wall had to be thickened.

  /// The point of the wall that is nearest to x.
  NUPHAR_INLINE Vec3 foot(Vec3 const& x) const { return x + shift - distance * normal; }
};

/// In cells: surfaces this close together count as one.
inline constexpr double hair = 1e-3;

NUPHAR_INLINE bool is_beyond_a_side(Grid<3> const& grid, Vec3 const& x) {
  return sum<3>([&](auto j) {
           return int{!grid.periodic[j] && abs(x[j] - grid.middle()[j]) > grid.extent()[j] / 2};
         }) > 0;
}

NUPHAR_BEGIN_TAKING_CLOSURES

/// A flat face that is flush with a side of the domain, or with an opposite face, is no wall. The
/// shape is then read a cell deeper, until the nearest wall is a real one or out of reach. With a
/// `side` of 1 this holds for a point in the solid, and with -1 for one in the fluid.
NUPHAR_INLINE Wall past_seams(Grid<3> const& grid, auto const& read, Wall wall, Vec3 const& x,
                              double side) {
  double const h = grid.spacing;
  for (int pass = 0; pass < 3 * wall_depth; ++pass) {
    double const depth = -side * wall.distance / h;
    if (!(depth >= -hair && depth < wall_depth - hair)) break;
    Vec3 const at = x + wall.shift;
    Vec3 const out = side * wall.normal;
    auto const is_along = [&](Wall const& other, double sign) {
      return norm(other.normal - sign * wall.normal) < 1e-4;
    };
    Vec3 const beyond = wall.foot(x) + 2 * hair * h * out;
    if (!is_beyond_a_side(grid, beyond)) {
      Wall const other = read(beyond);
      if (!(side * other.distance < 0 && is_along(other, -1))) break;
    }
    Vec3 aside = 0.1 * h * Vec3{0.5, 0.7, 0.6};
    aside -= dot(aside, out) * out;
    if (!is_along(read(at + aside), 1) && !is_along(read(at - aside), 1)) break;
    Vec3 const deeper = at - (floor(depth + hair) + 1 - depth) * h * out;
    Wall const inner = read(deeper);
    if (side * (inner.distance - wall.distance) > hair * h) break;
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
  // From the end of a plate the first look meets a flank, and from its corner the second does.
  for (int look = 0; look < 3; ++look) {
    Vec3 const probe = foot - length * near.normal;
    Wall const far = read(probe);
    foot = far.foot(probe);
    double const facing = -dot(near.normal, far.normal);
    if (!(facing > -0.5) || is_beyond_a_side(grid, foot + 2 * hair * h * far.normal)) break;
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
