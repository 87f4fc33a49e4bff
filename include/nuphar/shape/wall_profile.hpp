// How a wall is spread over two cells. Distances are in cells, positive in the fluid.
#pragma once

#include "nuphar/core/dual.hpp"

namespace nuphar::detail {

/// A wall has no effect on the fluid beyond this distance.
inline constexpr double wall_reach = 2.5;

/// The stencil of a face that lies at least this deep in a solid meets no fluid.
inline constexpr int wall_depth = 3;

/// A plate that is at least this thick lets no flow through without any correction.
inline constexpr double sealing_wall = 3;

/// A plate that is thinner than this is thickened to it.
inline constexpr double thinnest_wall = 2;

/// Returns the distance to a thickened plate, given the distance to its middle. The result falls
/// twice as fast inside the plate. That closes every face within half a cell of the middle, and so
/// every face between two cells on opposite sides of the plate.
NUPHAR_INLINE double thin_wall_distance(double from_middle) {
  double const d = from_middle - thinnest_wall / 2;
  return d > 0 ? d : 2 * d;
}

/// A smaller share than this counts as closed.
inline constexpr double least_openness = 1e-4;

/// Returns the share of fluid around a point, which is a smoothed step in the distance.
template <class G>
NUPHAR_INLINE G openness(G const& d) {
  if (d >= 1) return 1;
  G const share = d > -1 ? (1 + d + sin(pi * d) / pi) / 2 : 0;
  return share < least_openness ? 0 : share;
}

/// Returns the share of a face across axis j that is open to the fluid. It is the exact mean, over
/// the face, of a ramp across a plane wall. So a uniform flow along that wall has no divergence.
template <class G>
NUPHAR_INLINE G face_openness(G const& d, Vec<G, 3> const& normal, int j) {
  constexpr double ramp = 1.6;  // This is its width in cells.
  // The distance changes by a and by b along the face's two edges.
  G const a = max(abs(normal[(j + 1) % 3]), 1e-3);
  G const b = max(abs(normal[(j + 2) % 3]), 1e-3);
  G const x = (ramp + a + b) / 2 - abs(d);
  G tail = 0;
  // The second condition cuts off a sliver, through which a plate could leak.
  if (x > 0 && 2 * abs(d) < sealing_wall - abs(normal[j])) {
    auto const cube = [](G const& y) { return y > 0 ? y * y * y : G(0); };
    tail = (cube(x) - cube(x - a) - cube(x - b) + cube(x - a - b)) / (6 * a * b * ramp);
    if (tail < least_openness) tail = 0;
  }
  return d > 0 ? 1 - tail : tail;
}

/// Returns the integral of `openness`, which is the velocity of a unit shear flow over the smoothed
/// wall.
template <class G>
NUPHAR_INLINE G shear_profile(G const& d) {
  if (abs(d) >= 1) return max(d, 0.0);
  return square(1 + d) / 4 - (1 + cos(pi * d)) / (2 * pi * pi);
}

/// Returns the friction coefficient, in units of viscosity / spacing^2, that makes `shear_profile`
/// an exact solution of the discrete equations.
template <class G>
NUPHAR_INLINE G wall_friction(G const& d, Vec<G, 3> const& normal) {
  if (d >= wall_reach || openness(d) == 0) return 0;
  G const here = shear_profile(d);
  return sum<3>([&](auto j) {
           return shear_profile(d + normal[j]) + shear_profile(d - normal[j]) - 2 * here;
         }) /
         here;
}

/// Returns the friction coefficient of an open face. Its profile is a little sharper, which makes
/// the drag on coarse grids more accurate. Slivers of faces beyond that profile stick to the wall.
template <class G>
NUPHAR_INLINE G face_friction(G const& d, Vec<G, 3> const& normal) {
  constexpr double sharpness = 1 / 0.85;
  return openness(sharpness * d) == 0 ? G(1e4) : wall_friction(sharpness * d, sharpness * normal);
}

}  // namespace nuphar::detail
