// Rotations by Euler angles.
#pragma once

#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// Returns v, turned by an angle about one of the domain's axes.
template <class G>
Vec<G, 3> turned(Vec<G, 3> v, int axis, G const& angle) {
  int const i = (axis + 1) % 3;
  int const j = (axis + 2) % 3;
  G const old = v[i];
  v[i] = cos(angle) * old - sin(angle) * v[j];
  v[j] = sin(angle) * old + cos(angle) * v[j];
  return v;
}

/// Returns the axes of a body that is turned about the fixed x, then y, then z.
template <class G>
Vec<Vec<G, 3>, 3> axes_of(Vec<G, 3> const& angles) {
  return vec<3>([&](auto j) {
    auto own = vec<3>([&](auto k) { return G(j == k ? 1 : 0); });
    for (int axis = 0; axis < 3; ++axis) own = turned(own, axis, angles[axis]);
    return own;
  });
}

}  // namespace nuphar::detail
