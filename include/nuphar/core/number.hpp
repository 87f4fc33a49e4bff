// Type traits and helpers that let one piece of code work on floats, doubles and Duals alike.
#pragma once

#include "nuphar/core/dual.hpp"

namespace nuphar {
namespace detail {

/// Describes a type of number. This is the description of a plain number; those of a Dual and of a
/// Vec follow.
template <class T>
struct Number {
  using Real = T;
  using Wide = double;
  static constexpr int slopes = 0;  ///< How many derivatives it carries.
  static constexpr int count = 1;   ///< How many plain numbers it is made of.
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

/// The type of T's value without its derivatives, which is float or double.
template <class T>
using Real = typename Number<T>::Real;

template <class T>
inline constexpr bool is_dual = Number<T>::slopes > 0;

/// Returns whether a number and all its derivatives are zero.
template <class T>
NUPHAR_INLINE bool vanishes(T const& x) {
  if constexpr (is_dual<T>) {
    return x.value == 0 && x.slope == decltype(x.slope){};
  } else {
    return x == 0;
  }
}

/// Returns a Vec without the derivatives of its elements.
template <class T, int N>
NUPHAR_INLINE auto values_of(Vec<T, N> const& a) {
  return vec<N>([&](auto i) { return value_of(a[i]); });
}

/// Wraps a field so that reading it gives the values without their derivatives.
template <class AnyField>
struct Values {
  AnyField field;
  NUPHAR_INLINE auto operator()(auto const&... place) const { return value_of(field(place...)); }
};

}  // namespace detail

/// The double-precision counterpart of T: double, a Dual of doubles, or a Vec of either.
template <class T>
using Wide = typename detail::Number<T>::Wide;

namespace detail {

/// Returns all the plain numbers in x as one Vec of doubles, in the order in which Wide<T> stores
/// them.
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
