// How a wall is spread over two cells. Distances are in cells, positive in the fluid.
#pragma once

#include "nuphar/core/dual.hpp"

namespace nuphar::detail {

/// A wall has no effect on the fluid beyond this distance.
inline constexpr double wall_reach = 2;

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

/// Returns the share of a face that is open to the fluid, which is a smoothed step in the distance.
template <class G>
NUPHAR_INLINE G openness(G const& d) {
  if (d >= 1) return 1;
  G const share = d > -1 ? (1 + d + sin(pi * d) / pi) / 2 : 0;
  return share < 1e-4 ? 0 : share;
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

}  // namespace nuphar::detail
