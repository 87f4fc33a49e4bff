// Matrices of a fixed size, which are small enough for a kernel to keep in registers.
#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar {

/// A matrix of R rows and C columns, whose entries are m[i][j]. It is a Vec of rows, so it can be
/// added and scaled like any Vec.
template <class T, int R, int C = R>
using Mat = Vec<Vec<T, C>, R>;

NUPHAR_BEGIN_TAKING_CLOSURES

/// Returns the matrix whose entry (i, j) is f(i, j).
template <int R, int C = R>
NUPHAR_INLINE constexpr auto mat(auto const& f) {
  return vec<R>([&](auto i) { return vec<C>([&](auto j) { return f(i, j); }); });
}

NUPHAR_END_TAKING_CLOSURES

template <class T, int R, int C>
NUPHAR_INLINE constexpr Mat<T, C, R> transpose(Mat<T, R, C> const& m) {
  return mat<C, R>([&](auto i, auto j) { return m[j][i]; });
}

template <class T, int N>
NUPHAR_INLINE constexpr T trace(Mat<T, N> const& m) {
  return sum<N>([&](auto i) { return m[i][i]; });
}

/// Returns the product m b, where b is a vector or another matrix.
template <class T, class U, int R, int C>
NUPHAR_INLINE constexpr auto multiply(Mat<T, R, C> const& m, Vec<U, C> const& b) {
  return vec<R>([&](auto i) { return dot(m[i], b); });
}

/// Solves m x = b for x by Gauss-Jordan elimination with partial pivoting. b is a vector or a
/// matrix. The result is not finite if m is singular.
template <class T, class U, int N>
NUPHAR_INLINE Vec<U, N> solve(Mat<T, N> m, Vec<U, N> b) {
  // The loops are unrolled so that every index is a constant, which keeps the rows in registers.
  each<N>([&](auto k) {
    each<N>([&](auto i) {
      if (i <= k || abs(m[i][k]) <= abs(m[k][k])) return;
      auto const row = m[i];
      U const side = b[i];
      m[i] = m[k];
      b[i] = b[k];
      m[k] = row;
      b[k] = side;
    });
    each<N>([&](auto i) {
      if (i == k) return;
      T const factor = m[i][k] / m[k][k];
      m[i] -= factor * m[k];
      b[i] -= factor * b[k];
    });
  });
  return vec<N>([&](auto i) { return U(b[i] / m[i][i]); });
}

}  // namespace nuphar
