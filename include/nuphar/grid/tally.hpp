#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// The rule of a reduction over N values at once, in double: the first S are summed, and the
/// largest of each of the others is kept. A NaN is never dropped.
template <int N, int S>
struct Tally {
  static constexpr int size = N;
  static constexpr int sums = S;
  using Values = Vec<double, N>;

  NUPHAR_INLINE static Values identity() {
    return vec<N>([](auto k) { return k < S ? 0.0 : -infinity; });
  }

  NUPHAR_INLINE static double join(int k, double a, double b) {
    if (k < S) return a + b;
    return ((a > b) | (a != a)) ? a : b;  // NOLINT(misc-redundant-expression): a test for NaN
  }

  template <class T>
  NUPHAR_INLINE static Values join(Values const& a, Vec<T, N> const& b) {
    return vec<N>([&](auto k) { return join(k, a[k], b[k]); });
  }
};

}  // namespace nuphar::detail
