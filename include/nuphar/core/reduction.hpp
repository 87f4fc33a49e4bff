#pragma once

#include "nuphar/core/index.hpp"
#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// The rule of a reduction over N values at once. The first S values are summed, and the maximum is
/// taken of each of the others. Unlike Kokkos::Max, it never drops a NaN.
template <int N, int S>
struct Reduction {
  static constexpr int size = N;
  static constexpr int sums = S;
  using Values = Vec<double, N>;

  NUPHAR_INLINE static Values identity() {
    return vec<N>([](auto k) { return k < S ? 0.0 : -infinity; });
  }

  /// Joins two values of entry k.
  template <class T>
  NUPHAR_INLINE static T join(int k, T a, T b) {
    if (k < S) return a + b;
    return ((a > b) | (a != a)) ? a : b;  // NOLINT(misc-redundant-expression): a test for NaN
  }

  template <class T, class U>
  NUPHAR_INLINE static Vec<T, N> join(Vec<T, N> const& a, Vec<U, N> const& b) {
    return vec<N>([&](auto k) { return join<T>(k, a[k], b[k]); });
  }
};

/// The type of number in the terms write(I, read(I)) of a reduction over some cells.
template <class Cells, class Read, class Write>
using TermOf =
    Scalar<std::invoke_result_t<Write const&, Index<Cells::dimensions>,
                                std::invoke_result_t<Read const&, Index<Cells::dimensions>>>>;

}  // namespace nuphar::detail
