// Second-order differences on the staggered grid. Each is a formula on one cell, over anything
// that can be called like a field: p(I) at centres, u(I, j) on faces. So they compose without
// temporary fields. They take the spacing as 1: divide by it once for each derivative.
#pragma once

#include "nuphar/core/index.hpp"

namespace nuphar {

NUPHAR_BEGIN_TAKING_CLOSURES

/// The derivative of p along j, on face (I, j).
template <int D>
NUPHAR_INLINE auto gradient(auto const& p, Index<D> const& I, int j) {
  return p(I) - p(I - delta(j));
}

/// The divergence of u, at the centre of cell I.
template <int D>
NUPHAR_INLINE auto divergence(auto const& u, Index<D> const& I) {
  return sum<D>([&](auto j) { return u(I + delta(j), j) - u(I, j); });
}

/// The Laplacian of p, at the centre of cell I.
template <int D>
NUPHAR_INLINE auto laplacian(auto const& p, Index<D> const& I) {
  return divergence([&](Index<D> const& J, int j) { return gradient(p, J, j); }, I);
}

/// The derivative of component i of u along another axis j, on the edge where faces (I, i) and
/// (I, j) meet.
template <int D>
NUPHAR_INLINE auto shear(auto const& u, Index<D> const& I, int i, int j) {
  return u(I, i) - u(I - delta(j), i);
}

/// Component k of the curl of u, on the lowest edge of cell I that runs along k. In 2D, k is 2.
template <int D>
NUPHAR_INLINE auto curl(auto const& u, Index<D> const& I, int k = 2) {
  int const i = (k + 1) % 3;
  int const j = (k + 2) % 3;
  return shear(u, I, j, i) - shear(u, I, i, j);
}

/// Component j of u, at the centre of cell I.
template <int D>
NUPHAR_INLINE auto at_centre(auto const& u, Index<D> const& I, int j) {
  return (u(I, j) + u(I + delta(j), j)) / 2;
}

/// Component j of u, on face (I, i).
template <int D>
NUPHAR_INLINE auto at_face(auto const& u, Index<D> const& I, int i, int j) {
  return i == j ? u(I, j) : (at_centre(u, I, j) + at_centre(u, I - delta(i), j)) / 2;
}

NUPHAR_END_TAKING_CLOSURES

}  // namespace nuphar
