// The velocity gradient tensor at the centre of a cell, and the tensor operations that turbulence
// models and vortex criteria apply to it.
#pragma once

#include "nuphar/core/mat.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar {

NUPHAR_BEGIN_TAKING_CLOSURES

/// Returns the 3 x 3 matrix whose entry (i, j) is the derivative of component i of u along axis j,
/// at the centre of cell I and for a spacing of 1. In 2D, the third row and column are zero.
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

namespace detail {

/// Returns the symmetric part of m. That of the velocity gradient is the rate of strain.
template <class T>
NUPHAR_INLINE Mat<T, 3> symmetric_part(Mat<T, 3> const& m) {
  return (m + transpose(m)) / 2;
}

/// Returns the double contraction m : m, which is the sum of the squares of the entries.
template <class T>
NUPHAR_INLINE T contracted(Mat<T, 3> const& m) {
  return sum<3>([&](auto i) { return dot(m[i], m[i]); });
}

/// Returns the middle one of the three eigenvalues of a symmetric matrix, from the trigonometric
/// solution of its characteristic cubic.
NUPHAR_INLINE double middle_eigenvalue(Mat<double, 3> m) {
  double const mean = trace(m) / 3;
  each<3>([&](auto j) { m[j][j] -= mean; });
  double const size = sqrt(contracted(m) / 6);
  if (size == 0) return mean;
  m = m / size;
  return mean - 2 * size * sin(asin(clamp(dot(m[0], cross(m[1], m[2])) / 2, -1.0, 1.0)) / 3);
}

}  // namespace detail
}  // namespace nuphar
