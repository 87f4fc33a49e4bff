// What code needs in order to work on floats, doubles and Duals alike.
#pragma once

#include "nuphar/core/dual.hpp"

namespace nuphar {
namespace detail {

template <class T>
struct Number {
  using Real = T;
  using Wide = double;
  static constexpr int slopes = 0;
  static constexpr int count = 1;  ///< Of the plain numbers in it.
};

template <class T, int N>
struct Number<Dual<T, N>> {
  using Real = T;
  using Wide = Dual<double, N>;
  static constexpr int slopes = N;
  static constexpr int count = 1 + N;
};

template <class T, int N>
struct Number<Vec<T, N>> {
  using Wide = Vec<typename Number<T>::Wide, N>;
  static constexpr int count = N * Number<T>::count;
};

/// T without its derivatives.
template <class T>
using Real = typename Number<T>::Real;

template <class T>
inline constexpr bool is_dual = Number<T>::slopes > 0;

/// Whether a number and all its derivatives are zero.
template <class T>
NUPHAR_INLINE bool vanishes(T const& x) {
  if constexpr (is_dual<T>) {
    return x.value == 0 && x.slope == decltype(x.slope){};
  } else {
    return x == 0;
  }
}

template <class T, int N>
NUPHAR_INLINE auto values_of(Vec<T, N> const& a) {
  return vec<N>([&](auto i) { return value_of(a[i]); });
}

/// Sees a field without its derivatives.
template <class AnyField>
struct Values {
  AnyField field;
  NUPHAR_INLINE auto operator()(auto const&... place) const { return value_of(field(place...)); }
};

}  // namespace detail

/// T in double precision: double, or a Dual or a Vec of doubles.
template <class T>
using Wide = typename detail::Number<T>::Wide;

namespace detail {

/// All the numbers in a value, in the order in which its Wide holds them.
template <class T>
NUPHAR_INLINE auto flattened(T const& x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return Vec<double, 1>{static_cast<double>(x)};
  } else if constexpr (requires { x.slope; }) {
    return vec<Number<T>::count>(
        [&](auto k) { return double{k == 0 ? x.value : x.slope[max(k - 1, 0)]}; });
  } else {
    constexpr int inner = Number<std::remove_cvref_t<decltype(x[0])>>::count;
    return vec<Number<T>::count>([&](auto k) { return flattened(x[k / inner])[k % inner]; });
  }
}

}  // namespace detail
}  // namespace nuphar
