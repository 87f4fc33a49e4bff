// Dual numbers, for forward-mode automatic differentiation: arithmetic on them gives a value
// together with its exact derivatives.
#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar {

/// A value and its derivatives with respect to N variables. Comparisons look only at the value.
/// Where a function has a kink, as abs has at zero, the derivative is finite and never NaN.
template <class T, int N = 1>
struct Dual {
  T value;
  Vec<T, N> slope;  ///< The derivative of the value with respect to each variable.

  Dual() = default;
  /// Makes a constant, whose derivatives are all zero.
  NUPHAR_INLINE Dual(T constant) : value(constant), slope{} {}
  NUPHAR_INLINE Dual(T x, Vec<T, N> const& dx) : value(x), slope(dx) {}

  /// Converts a Dual of another precision.
  template <class U>
  NUPHAR_INLINE explicit Dual(Dual<U, N> const& other)
      : value(T(other.value)), slope(detail::converted<T>(other.slope)) {}

  /// Returns independent variable number i with the value x. Its derivative with respect to itself
  /// is 1, and the others are 0.
  NUPHAR_INLINE static Dual variable(T x, int i = 0) {
    return {x, vec<N>([&](auto k) { return T(k == i ? 1 : 0); })};
  }

  /// Applies a function to this number by the chain rule, given the function's value f and its
  /// derivative df here. A df that is not finite counts as zero.
  NUPHAR_INLINE Dual through(T f, T df) const {
    return {f, (abs(df) < detail::infinity ? df : 0) * slope};
  }

  using Arg = Dual const&;
  NUPHAR_INLINE friend T value_of(Arg a) { return a.value; }
  NUPHAR_INLINE friend bool operator==(Arg a, Arg b) { return a.value == b.value; }
  NUPHAR_INLINE friend bool operator<(Arg a, Arg b) { return a.value < b.value; }
  NUPHAR_INLINE friend bool operator<=(Arg a, Arg b) { return a.value <= b.value; }
  NUPHAR_INLINE friend bool operator>(Arg a, Arg b) { return b < a; }
  NUPHAR_INLINE friend bool operator>=(Arg a, Arg b) { return b <= a; }

  NUPHAR_INLINE friend Dual operator-(Arg a) { return {-a.value, -a.slope}; }
  NUPHAR_INLINE friend Dual operator+(Arg a, Arg b) {
    return {a.value + b.value, a.slope + b.slope};
  }
  NUPHAR_INLINE friend Dual operator-(Arg a, Arg b) {
    return {a.value - b.value, a.slope - b.slope};
  }
  NUPHAR_INLINE friend Dual operator*(T a, Arg b) { return {a * b.value, a * b.slope}; }
  NUPHAR_INLINE friend Dual operator*(Arg a, T b) { return b * a; }
  NUPHAR_INLINE friend Dual operator*(Arg a, Arg b) {
    return {a.value * b.value, b.value * a.slope + a.value * b.slope};
  }
  NUPHAR_INLINE friend Dual operator/(Arg a, T b) { return {a.value / b, a.slope / b}; }
  NUPHAR_INLINE friend Dual operator/(Arg a, Arg b) {
    T const ratio = a.value / b.value;
    return {ratio, (a.slope - ratio * b.slope) / b.value};
  }
  NUPHAR_INLINE Dual& operator+=(Arg b) { return *this = *this + b; }
  NUPHAR_INLINE Dual& operator-=(Arg b) { return *this = *this - b; }
  NUPHAR_INLINE Dual& operator*=(Arg b) { return *this = *this * b; }
  NUPHAR_INLINE Dual& operator/=(Arg b) { return *this = *this / b; }

  NUPHAR_INLINE friend Dual abs(Arg a) { return a.value < 0 ? -a : a; }
  NUPHAR_INLINE friend Dual copysign(Arg a, Arg b) { return copysign(T(1), b.value) * abs(a); }
  NUPHAR_INLINE friend Dual floor(Arg a) { return floor(a.value); }
  NUPHAR_INLINE friend Dual sqrt(Arg a) {
    T const root = sqrt(a.value);
    return a.through(root, 1 / (2 * root));
  }
  NUPHAR_INLINE friend Dual hypot(Arg a, Arg b) { return sqrt(a * a + b * b); }
  NUPHAR_INLINE friend Dual exp(Arg a) {
    T const e = exp(a.value);
    return a.through(e, e);
  }
  NUPHAR_INLINE friend Dual expm1(Arg a) { return a.through(expm1(a.value), exp(a.value)); }
  NUPHAR_INLINE friend Dual log(Arg a) { return a.through(log(a.value), 1 / a.value); }
  NUPHAR_INLINE friend Dual log1p(Arg a) { return a.through(log1p(a.value), 1 / (1 + a.value)); }
  NUPHAR_INLINE friend Dual erf(Arg a) {
    return a.through(erf(a.value), T(2 / sqrt(pi)) * exp(-square(a.value)));
  }
  NUPHAR_INLINE friend Dual erfc(Arg a) { return {erfc(a.value), -erf(a).slope}; }
  NUPHAR_INLINE friend Dual sin(Arg a) { return a.through(sin(a.value), cos(a.value)); }
  NUPHAR_INLINE friend Dual cos(Arg a) { return a.through(cos(a.value), -sin(a.value)); }
  NUPHAR_INLINE friend Dual tan(Arg a) {
    T const t = tan(a.value);
    return a.through(t, 1 + t * t);
  }
  NUPHAR_INLINE friend Dual sinh(Arg a) { return a.through(sinh(a.value), cosh(a.value)); }
  NUPHAR_INLINE friend Dual cosh(Arg a) { return a.through(cosh(a.value), sinh(a.value)); }
  NUPHAR_INLINE friend Dual tanh(Arg a) {
    T const t = tanh(a.value);
    return a.through(t, 1 - t * t);
  }
  NUPHAR_INLINE friend Dual asin(Arg a) {
    return a.through(asin(a.value), 1 / sqrt(1 - square(a.value)));
  }
  NUPHAR_INLINE friend Dual acos(Arg a) { return {acos(a.value), -asin(a).slope}; }
  NUPHAR_INLINE friend Dual atan(Arg a) { return atan2(a, T(1)); }
  NUPHAR_INLINE friend Dual atan2(Arg y, Arg x) {
    T const r2 = square(x.value) + square(y.value);
    return y.through(atan2(y.value, x.value), x.value / r2) - x.through(0, y.value / r2);
  }
  NUPHAR_INLINE friend Dual pow(Arg a, Arg b) {
    T const power = pow(a.value, b.value);
    return a.through(power, b.value * pow(a.value, b.value - 1)) +
           b.through(0, power * log(a.value));
  }
};

}  // namespace nuphar
