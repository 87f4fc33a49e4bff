// Second-order differences and averages on the staggered grid. Face (I, j) is the face between cell
// I and the cell before it along axis j. Each operator is a formula for one cell, and accepts
// anything that can be called like a field: p(I) for values at cell centres, and u(I, j) for values
// on faces. So operators can be nested without temporary fields. They all assume a spacing of 1:
// divide the result by the grid's spacing once for each derivative.
#pragma once

#include "nuphar/core/place.hpp"

namespace nuphar {

NUPHAR_BEGIN_TAKING_CLOSURES

/// Returns the derivative of p along axis j, on face (I, j).
template <int D>
NUPHAR_INLINE auto gradient(auto const& p, Index<D> const& I, int j) {
  detail::require_kind<detail::Staggering::centres, decltype(p)>();
  return p(I) - p(I - delta(j));
}

/// Returns the divergence of u at the centre of cell I.
template <int D>
NUPHAR_INLINE auto divergence(auto const& u, Index<D> const& I) {
  detail::require_kind<detail::Staggering::faces, decltype(u)>();
  return sum<D>([&](auto j) { return u(I + delta(j), j) - u(I, j); });
}

/// Returns the Laplacian of p at the centre of cell I.
template <int D>
NUPHAR_INLINE auto laplacian(auto const& p, Index<D> const& I) {
  return divergence([&](Index<D> const& J, int j) { return gradient(p, J, j); }, I);
}

/// Returns the derivative of component i of u along another axis j, on the edge where faces (I, i)
/// and (I, j) meet.
template <int D>
NUPHAR_INLINE auto shear(auto const& u, Index<D> const& I, int i, int j) {
  detail::require_kind<detail::Staggering::faces, decltype(u)>();
  return u(I, i) - u(I - delta(j), i);
}

/// Returns component k of the curl of u, on the edge of cell I that runs along axis k through the
/// cell's lowest corner. In 2D, k must be 2.
template <int D>
NUPHAR_INLINE auto curl(auto const& u, Index<D> const& I, int k = 2) {
  int const i = (k + 1) % 3;
  int const j = (k + 2) % 3;
  return shear(u, I, j, i) - shear(u, I, i, j);
}

/// Returns component j of the curl of e, whose values e(I, k) lie on edges, on face (I, j).
template <int D>
NUPHAR_INLINE auto curl_on_face(auto const& e, Index<D> const& I, int j) {
  detail::require_kind<detail::Staggering::edges, decltype(e)>();
  using T = decltype(e(I, 2) - e(I, 2));
  auto const derivative = [&](int k, int axis) {
    return axis < D ? e(I + delta(axis), k) - e(I, k) : T();
  };
  return derivative((j + 2) % 3, (j + 1) % 3) - derivative((j + 1) % 3, (j + 2) % 3);
}

/// Returns component j of u, interpolated to the centre of cell I.
template <int D>
NUPHAR_INLINE auto at_centre(auto const& u, Index<D> const& I, int j) {
  detail::require_kind<detail::Staggering::faces, decltype(u)>();
  return (u(I, j) + u(I + delta(j), j)) / 2;
}

/// Returns component j of u, interpolated to face (I, i).
template <int D>
NUPHAR_INLINE auto at_face(auto const& u, Index<D> const& I, int i, int j) {
  return i == j ? u(I, j) : (at_centre(u, I, j) + at_centre(u, I - delta(i), j)) / 2;
}

NUPHAR_END_TAKING_CLOSURES

}  // namespace nuphar
