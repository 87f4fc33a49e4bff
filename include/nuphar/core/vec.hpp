// Vectors of a fixed size, which are small enough for a kernel to keep in registers, and loops over
// the axes that the compiler unrolls.
#pragma once

#include <type_traits>
#include <utility>

#include "nuphar/core/math.hpp"

namespace nuphar {

/// A vector of N values of type T, with element-wise arithmetic. `Vec<T, N>{}` is all zeros.
template <class T, int N>
struct Vec {
  T values[N];

  NUPHAR_INLINE constexpr T& operator[](int i) { return values[i]; }
  NUPHAR_INLINE constexpr T const& operator[](int i) const { return values[i]; }
};

namespace detail {

/// The counter of an unrolled loop: the number of an axis as a compile-time constant. It converts
/// to int.
template <int J>
struct Axis {
  static constexpr int value = J;
  NUPHAR_INLINE constexpr operator int() const { return J; }
};

/// Implements `each`, `sum`, `product` and `vec` by expanding a compile-time sequence of axes.
template <class Js>
struct Unrolled;

NUPHAR_BEGIN_TAKING_CLOSURES

template <int... J>
struct Unrolled<std::integer_sequence<int, J...>> {
  NUPHAR_INLINE static constexpr void each([[maybe_unused]] auto const& f) { (f(Axis<J>{}), ...); }
  NUPHAR_INLINE static constexpr auto sum(auto const& f) { return (... + f(Axis<J>{})); }
  NUPHAR_INLINE static constexpr auto product(auto const& f) { return (... * f(Axis<J>{})); }
  NUPHAR_INLINE static constexpr auto vec(auto const& f) {
    return Vec<std::remove_cvref_t<decltype(f(Axis<0>{}))>, sizeof...(J)>{{f(Axis<J>{})...}};
  }
};

NUPHAR_END_TAKING_CLOSURES

/// Finds the type of the numbers in a Vec, or in a Vec of Vecs. For any other type it gives that
/// type.
template <class T>
struct Element {
  using Type = T;
};

template <class T, int N>
struct Element<Vec<T, N>> : Element<T> {};

template <class T>
using Scalar = typename Element<T>::Type;

template <int D>
using Axes = Unrolled<std::make_integer_sequence<int, D>>;

}  // namespace detail

/// Calls f(0), ..., f(D - 1).
template <int D>
NUPHAR_INLINE constexpr void each(auto const& f) {
  detail::Axes<D>::each(f);
}

/// Returns f(0) + ... + f(D - 1).
template <int D>
NUPHAR_INLINE constexpr auto sum(auto const& f) {
  return detail::Axes<D>::sum(f);
}

/// Returns f(0) * ... * f(D - 1).
template <int D>
NUPHAR_INLINE constexpr auto product(auto const& f) {
  return detail::Axes<D>::product(f);
}

/// Returns the Vec whose elements are f(0), ..., f(D - 1).
template <int D>
NUPHAR_INLINE constexpr auto vec(auto const& f) {
  return detail::Axes<D>::vec(f);
}

/// Returns the smallest of f(0), ..., f(D - 1).
template <int D>
NUPHAR_INLINE constexpr auto min(auto const& f) {
  auto values = vec<D>(f);
  each<D - 1>([&](auto j) { values[0] = nuphar::min(values[0], values[j + 1]); });
  return values[0];
}

/// Returns the largest of f(0), ..., f(D - 1).
template <int D>
NUPHAR_INLINE constexpr auto max(auto const& f) {
  auto values = vec<D>(f);
  each<D - 1>([&](auto j) { values[0] = nuphar::max(values[0], values[j + 1]); });
  return values[0];
}

/// Returns the Vec whose D elements all equal `value`.
template <int D, class T>
NUPHAR_INLINE constexpr Vec<T, D> filled(T value) {
  return vec<D>([&](auto) { return value; });
}

template <class T, class U, int N>
NUPHAR_INLINE constexpr auto operator+(Vec<T, N> const& a, Vec<U, N> const& b) {
  return vec<N>([&](auto i) { return a[i] + b[i]; });
}

template <class T, class U, int N>
NUPHAR_INLINE constexpr auto operator-(Vec<T, N> const& a, Vec<U, N> const& b) {
  return vec<N>([&](auto i) { return a[i] - b[i]; });
}

template <class T, int N>
NUPHAR_INLINE constexpr auto operator-(Vec<T, N> const& a) {
  return vec<N>([&](auto i) { return -a[i]; });
}

namespace detail {

/// The type that a factor of type S is converted to before it scales a Vec of T. A plain number
/// takes the precision of the Vec, so that `0.5 * v` does not turn floats into doubles.
template <class S, class T>
using Factor =
    std::conditional_t<std::is_arithmetic_v<S> && !std::is_integral_v<Scalar<T>>, Scalar<T>, S>;

/// Holds for a single number, whether plain or a Dual.
template <class S>
concept NotVec = std::is_same_v<S, Scalar<S>>;

}  // namespace detail

template <detail::NotVec S, class T, int N>
NUPHAR_INLINE constexpr auto operator*(S s, Vec<T, N> const& a) {
  return vec<N>([&](auto i) { return static_cast<detail::Factor<S, T>>(s) * a[i]; });
}

template <detail::NotVec S, class T, int N>
NUPHAR_INLINE constexpr auto operator*(Vec<T, N> const& a, S s) {
  return s * a;
}

template <detail::NotVec S, class T, int N>
NUPHAR_INLINE constexpr auto operator/(Vec<T, N> const& a, S s) {
  return vec<N>([&](auto i) { return a[i] / static_cast<detail::Factor<S, T>>(s); });
}

template <class T, class U, int N>
NUPHAR_INLINE constexpr Vec<T, N>& operator+=(Vec<T, N>& a, Vec<U, N> const& b) {
  each<N>([&](auto i) { a[i] += b[i]; });
  return a;
}

template <class T, class U, int N>
NUPHAR_INLINE constexpr Vec<T, N>& operator-=(Vec<T, N>& a, Vec<U, N> const& b) {
  return a += -b;
}

template <class T, int N>
NUPHAR_INLINE constexpr bool operator==(Vec<T, N> const& a, Vec<T, N> const& b) {
  return sum<N>([&](auto i) { return int{a[i] == b[i]}; }) == N;
}

template <class T, class U, int N>
NUPHAR_INLINE constexpr auto dot(Vec<T, N> const& a, Vec<U, N> const& b) {
  return sum<N>([&](auto i) { return a[i] * b[i]; });
}

template <class T>
NUPHAR_INLINE constexpr Vec<T, 3> cross(Vec<T, 3> const& a, Vec<T, 3> const& b) {
  return vec<3>(
      [&](auto i) { return a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; });
}

/// Returns the Euclidean length of a vector.
template <class T, int N>
NUPHAR_INLINE T norm(Vec<T, N> const& a) {
  return sqrt(dot(a, a));
}

namespace detail {

/// Returns `a` with M elements: it is either cut short or filled up with `padding`.
template <int M, class T, int N>
NUPHAR_INLINE constexpr Vec<T, M> resized(Vec<T, N> const& a,
                                          std::type_identity_t<T> padding = {}) {
  return vec<M>([&](auto i) { return i < N ? a[i % N] : padding; });
}

/// Returns `a` with each element converted to the type T.
template <class T, class U, int N>
NUPHAR_INLINE constexpr Vec<T, N> converted(Vec<U, N> const& a) {
  return vec<N>([&](auto i) { return static_cast<T>(a[i]); });
}

/// A point or a direction in space. In 2D, z is zero.
using Vec3 = Vec<double, 3>;

}  // namespace detail
}  // namespace nuphar
