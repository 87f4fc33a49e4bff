// Scalar functions that work in kernels, where std::min and its kin do not.
#pragma once

#include <cmath>
#include <type_traits>

#include "nuphar/core/macros.hpp"

namespace nuphar {

template <class T>
NUPHAR_INLINE constexpr T min(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return a < b ? a : b;
}

template <class T>
NUPHAR_INLINE constexpr T max(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}

template <class T>
NUPHAR_INLINE constexpr T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

template <class T>
NUPHAR_INLINE constexpr T square(T x) {
  return x * x;
}

namespace detail {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double infinity = HUGE_VAL;

/// a / b, which on a GPU may be two units off in the last place of a float, and is far cheaper.
template <class T>
NUPHAR_INLINE T divide_fast(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return __fdividef(a, b);
#endif
  return a / b;
}

/// a / b rounded up, for a >= 0 and b > 0.
template <class Int>
NUPHAR_INLINE constexpr Int divide_up(Int a, Int b) {
  return (a + b - 1) / b;
}

}  // namespace detail
}  // namespace nuphar
