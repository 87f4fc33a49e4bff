// Scalar functions that kernels can call. A GPU kernel cannot call std::min, std::max or
// std::clamp.
#pragma once

#include <cmath>
#include <type_traits>

#include "nuphar/core/macros.hpp"

namespace nuphar {

// Call these functions without `std::`, so that the overloads for a Dual are found too.
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::copysign, std::cos, std::cosh,
    std::erf, std::erfc, std::exp, std::expm1, std::floor, std::hypot, std::log, std::log1p,
    std::pow, std::sin, std::sinh, std::sqrt, std::tan, std::tanh;

inline constexpr double pi = 3.14159265358979323846;

/// Returns a number without its derivatives. A plain number has none, so it is returned as it is.
template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
NUPHAR_INLINE constexpr T value_of(T x) {
  return x;
}

template <class A, class B, class T = std::common_type_t<A, B>>
NUPHAR_INLINE constexpr T min(A a, B b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(T(a), T(b));
#endif
  return T(a) < T(b) ? T(a) : T(b);
}

template <class A, class B, class T = std::common_type_t<A, B>>
NUPHAR_INLINE constexpr T max(A a, B b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(T(a), T(b));
#endif
  return T(a) > T(b) ? T(a) : T(b);
}

template <class T, class Low, class High>
NUPHAR_INLINE constexpr std::common_type_t<T, Low, High> clamp(T x, Low low, High high) {
  return nuphar::min(nuphar::max(x, low), high);
}

template <class T>
NUPHAR_INLINE constexpr T square(T x) {
  return x * x;
}

/// Returns 1 / x. For a float on a GPU it uses an approximate instruction, which is far cheaper
/// than a division and may be wrong by one unit in the last place.
template <class T>
NUPHAR_INLINE T reciprocal(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return 1 / x;
}

namespace detail {

/// Returns a / b, by way of `reciprocal` on a GPU.
template <class T>
NUPHAR_INLINE T quick_quotient(T const& a, T const& b) {
  return NUPHAR_DEVICE_PASS ? a * reciprocal(b) : a / b;
}

/// Returns the square root. Like `reciprocal`, it is approximate for a float on a GPU. The exact
/// instruction branches, which keeps a GPU from loading ahead.
template <class T>
NUPHAR_INLINE T quick_root(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return sqrt(x);
}

}  // namespace detail

/// Returns log(erfc(x)). The result stays finite and accurate where erfc(x) itself underflows.
template <class T>
NUPHAR_INLINE T log_erfc(T const& x) {
  if (x < 5) return log(erfc(x));
  // For large x, erfc is evaluated by Laplace's continued fraction.
  T tail = x;
  for (int k = 24; k > 0; --k) tail = x + k / (2 * tail);
  return -x * x - log(T(sqrt(pi)) * tail);
}

namespace detail {

inline constexpr double infinity = HUGE_VAL;

/// Returns a / b rounded up, for a >= 0 and b > 0.
template <class Int>
NUPHAR_INLINE constexpr Int divide_up(Int a, Int b) {
  return (a + b - 1) / b;
}

}  // namespace detail
}  // namespace nuphar
