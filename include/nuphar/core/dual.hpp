// Dual numbers: a value with its derivatives, carried exactly through arithmetic.
#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::exp,
    std::log, std::pow, std::sin, std::sinh, std::sqrt, std::tan, std::tanh;

NUPHAR_INLINE constexpr double value_of(double x) { return x; }

/// A value and its derivatives with respect to N variables. T may itself be a Dual, which gives
/// second derivatives. At a kink the derivative is one of the one-sided ones, and never NaN.
template <class T, int N>
struct Dual {
  T value;
  Vec<T, N> slope;

  Dual() = default;
  NUPHAR_INLINE Dual(double constant) : value(constant), slope{} {}
  NUPHAR_INLINE Dual(T const& x, Vec<T, N> const& dx) : value(x), slope(dx) {}

  /// Variable number i, at x.
  NUPHAR_INLINE static Dual variable(T const& x, int i) {
    return {x, vec<N>([&](auto k) { return T(k == i ? 1.0 : 0.0); })};
  }

  /// The chain rule: f(this), given f and its derivative there. An infinite one counts as zero.
  NUPHAR_INLINE Dual through(T const& f, T const& df) const {
    return {f, (abs(value_of(df)) < infinity ? df : T(0.0)) * slope};
  }

  using Arg = Dual const&;
  NUPHAR_INLINE friend double value_of(Arg a) { return value_of(a.value); }
  NUPHAR_INLINE friend bool operator<(Arg a, Arg b) { return a.value < b.value; }
  NUPHAR_INLINE friend bool operator>(Arg a, Arg b) { return b < a; }

  NUPHAR_INLINE friend Dual operator-(Arg a) { return {-a.value, T(-1.0) * a.slope}; }
  NUPHAR_INLINE friend Dual operator+(Arg a, Arg b) {
    return {a.value + b.value, a.slope + b.slope};
  }
  NUPHAR_INLINE friend Dual operator-(Arg a, Arg b) {
    return {a.value - b.value, a.slope - b.slope};
  }
  NUPHAR_INLINE friend Dual operator*(Arg a, Arg b) {
    return {a.value * b.value, b.value * a.slope + a.value * b.slope};
  }
  NUPHAR_INLINE friend Dual operator/(Arg a, Arg b) {
    T const ratio = a.value / b.value;
    return {ratio, (1.0 / b.value) * (a.slope - ratio * b.slope)};
  }

  NUPHAR_INLINE friend Dual abs(Arg a) { return a < 0.0 ? -a : a; }
  NUPHAR_INLINE friend Dual sqrt(Arg a) {
    T const root = sqrt(a.value);
    return a.through(root, 0.5 / root);
  }
  NUPHAR_INLINE friend Dual exp(Arg a) {
    T const e = exp(a.value);
    return a.through(e, e);
  }
  NUPHAR_INLINE friend Dual log(Arg a) { return a.through(log(a.value), 1.0 / a.value); }
  NUPHAR_INLINE friend Dual sin(Arg a) { return a.through(sin(a.value), cos(a.value)); }
  NUPHAR_INLINE friend Dual cos(Arg a) { return a.through(cos(a.value), -sin(a.value)); }
  NUPHAR_INLINE friend Dual tan(Arg a) {
    T const t = tan(a.value);
    return a.through(t, 1.0 + t * t);
  }
  NUPHAR_INLINE friend Dual sinh(Arg a) { return a.through(sinh(a.value), cosh(a.value)); }
  NUPHAR_INLINE friend Dual cosh(Arg a) { return a.through(cosh(a.value), sinh(a.value)); }
  NUPHAR_INLINE friend Dual tanh(Arg a) {
    T const t = tanh(a.value);
    return a.through(t, 1.0 - t * t);
  }
  NUPHAR_INLINE friend Dual asin(Arg a) {
    return a.through(asin(a.value), 1.0 / sqrt(1.0 - square(a.value)));
  }
  NUPHAR_INLINE friend Dual acos(Arg a) { return pi / 2 - asin(a); }
  NUPHAR_INLINE friend Dual atan(Arg a) { return atan2(a, 1.0); }
  NUPHAR_INLINE friend Dual atan2(Arg y, Arg x) {
    T const r2 = square(x.value) + square(y.value);
    return y.through(atan2(y.value, x.value), x.value / r2) - x.through(T(0.0), y.value / r2);
  }
  NUPHAR_INLINE friend Dual pow(Arg a, Arg b) {
    T const power = pow(a.value, b.value);
    return a.through(power, b.value * pow(a.value, b.value - 1.0)) +
           b.through(T(0.0), power * log(a.value));
  }
};

}  // namespace nuphar::detail
