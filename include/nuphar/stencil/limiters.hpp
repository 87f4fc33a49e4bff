// Convection schemes. Along the flow lie an upwind, a centre and a downwind value, with the
// differences `behind` (centre - upwind) and `ahead` (downwind - centre). A scheme gives what to
// add to the centre value to get the value on the face ahead of it.
#pragma once

#include "nuphar/core/math.hpp"
#include "nuphar/core/type_list.hpp"

namespace nuphar::detail {

/// The least of three numbers, or 0 if that is less.
template <class T>
NUPHAR_INLINE T least_or_zero(T a, T b, T c) {
#ifndef __CUDA_ARCH__
  // Positive floats have the order of their bits, and for integers g++ finds the vector minimum.
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_bit_cast(T,
                              least_or_zero(__builtin_bit_cast(int, a), __builtin_bit_cast(int, b),
                                            __builtin_bit_cast(int, c)));
  }
#endif
  return max(T(0), min(a, min(b, c)));
}

/// QUICK's parabola, limited so that it makes no new extremum and adds at most `steepness` times
/// the difference behind.
template <class T>
NUPHAR_INLINE T third_order(T behind, T ahead, T steepness) {
#ifdef __CUDA_ARCH__
  // The ratio of the two differences gives the same in half the instructions. Saturating turns
  // the NaN from 0 / 0 into 0.
  if constexpr (std::is_same_v<T, float>) {
    T const r = behind * reciprocal(ahead);
    return ahead * min(__saturatef(steepness * r), __saturatef(T(1.0 / 3) + T(1.0 / 6) * r));
  }
#endif
  T const sign = copysign(T(1), ahead);
  T const b = sign * behind;
  T const a = abs(ahead);
  return sign * least_or_zero(T(1.0 / 3) * a + T(1.0 / 6) * b, steepness * b, a);
}

struct Quick {
  static constexpr char const* name = "quick";
  static constexpr bool damps = true;  ///< A scheme has this member if it damps the shortest waves.

  template <class T>
  NUPHAR_INLINE T operator()(T behind, T ahead) const {
    return third_order(behind, ahead, T(9));
  }
};

/// Van Leer's harmonic mean of the two differences.
struct VanLeer {
  static constexpr char const* name = "van-leer";
  static constexpr bool damps = true;

  template <class T>
  NUPHAR_INLINE T operator()(T behind, T ahead) const {
    T const product = behind * ahead;
    return product > 0 ? product * reciprocal(behind + ahead) : T(0);
  }
};

/// The plain mean, which adds no dissipation.
struct Central {
  static constexpr char const* name = "central";

  template <class T>
  NUPHAR_INLINE T operator()(T /*behind*/, T ahead) const {
    return ahead / 2;
  }
};

/// Gives the flux that `carrier` takes from a value of zero to one of `rise`. `behind` is the
/// difference, in the same direction, on the upwind side of the two.
template <class T, class Scheme>
NUPHAR_INLINE T convected(Scheme const& scheme, T const& carrier, T const& rise, T const& behind) {
  // A scheme is an odd function, so one call serves a flow in either direction.
  return min(carrier, T(0)) * rise + abs(carrier) * T(scheme(behind, rise));
}

/// A case file chooses from these by name. The first is the default.
using ConvectionSchemes = TypeList<Quick, VanLeer, Central>;

}  // namespace nuphar::detail
