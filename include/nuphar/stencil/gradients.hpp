// The velocity's gradient at the centre of a cell, and what is made of it.
#pragma once

#include "nuphar/core/mat.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

NUPHAR_BEGIN_TAKING_CLOSURES

/// Entry (i, j) is the derivative of component i along j, for a spacing of 1. 2D is padded.
template <int D>
NUPHAR_INLINE auto velocity_gradient(auto const& u, Index<D> const& I) {
  using T = decltype(at_centre(u, I, 0));
  return mat<3>([&](auto i, auto j) {
    if (i >= D || j >= D) return T(0);
    return i == j ? u(I + delta(i), i) - u(I, i)
                  : (at_centre(u, I + delta(j), i) - at_centre(u, I - delta(j), i)) / 2;
  });
}

NUPHAR_END_TAKING_CLOSURES

template <class T>
NUPHAR_INLINE Mat<T, 3> symmetric_part(Mat<T, 3> const& m) {
  return (m + transpose(m)) / 2;
}

/// m : m, the sum of the squares of the entries.
template <class T>
NUPHAR_INLINE T contracted(Mat<T, 3> const& m) {
  return sum<3>([&](auto i) { return dot(m[i], m[i]); });
}

/// The middle eigenvalue of a symmetric matrix, from the trigonometric roots of its cubic.
NUPHAR_INLINE double middle_eigenvalue(Mat<double, 3> m) {
  double const mean = trace(m) / 3;
  each<3>([&](auto j) { m[j][j] -= mean; });
  double const size = sqrt(contracted(m) / 6);
  if (size == 0) return mean;
  m = m / size;
  return mean - 2 * size * sin(asin(clamp(dot(m[0], cross(m[1], m[2])) / 2, -1.0, 1.0)) / 3);
}

}  // namespace nuphar::detail
