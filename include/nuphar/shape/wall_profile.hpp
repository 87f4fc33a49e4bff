// How a wall is spread over two cells. Distances are in cells, positive in the fluid.
#pragma once

#include "nuphar/core/dual.hpp"

namespace nuphar::detail {

/// From here on, a wall has no effect.
inline constexpr double wall_reach = 2;

/// From this deep in a solid, a face's stencil meets no fluid.
inline constexpr int wall_depth = 3;

/// From this thickness on, no flow passes a plate as it is,
inline constexpr double sealing_wall = 3;

/// and one under this is thickened.
inline constexpr double thinnest_wall = 2;

/// The distance to the thinnest wall, from that to its middle. It is steeper inside, and so closes
/// each face between two cells on either side: those lie within half a cell of the middle.
NUPHAR_INLINE double thin_wall_distance(double from_middle) {
  double const d = from_middle - thinnest_wall / 2;
  return d > 0 ? d : 2 * d;
}

/// The share of a face that is open to the fluid: a smoothed step.
template <class G>
NUPHAR_INLINE G openness(G const& d) {
  if (d >= 1) return 1;
  G const share = d > -1 ? (1 + d + sin(pi * d) / pi) / 2 : 0;
  return share < 1e-4 ? 0 : share;
}

/// The integral of that step: the velocity of a unit shear over the smoothed wall.
template <class G>
NUPHAR_INLINE G shear_profile(G const& d) {
  if (abs(d) >= 1) return max(d, 0.0);
  return square(1 + d) / 4 - (1 + cos(pi * d)) / (2 * pi * pi);
}

/// The friction, in units of viscosity / spacing^2, that makes this profile an exact solution.
template <class G>
NUPHAR_INLINE G wall_friction(G const& d, Vec<G, 3> const& normal) {
  if (d >= wall_reach || openness(d) == 0) return 0;
  G const here = shear_profile(d);
  return sum<3>([&](auto j) {
           return shear_profile(d + normal[j]) + shear_profile(d - normal[j]) - 2 * here;
         }) /
         here;
}

}  // namespace nuphar::detail
