// The laws of the wall, which give a turbulent boundary layer's stress and its flux of a scalar
// from the values at one height within it. This header does not include Kokkos.
#pragma once

#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// Von Karman's constant, which is the inverse slope of the logarithmic law.
inline constexpr double karman = 0.41;

/// Gives the logarithmic law's u+ at a height of `y_plus` wall units. `roughness` is the height of
/// the sand grains over that height. A smooth wall has ln(y+) / karman + 5.2, a fully rough one has
/// 8.5 - ln(roughness) / karman, and Colebrook's rule joins the two. Grains that are far higher
/// than y would give a stress without bound, so they count as ten times as high at most.
template <class T>
NUPHAR_INLINE T log_law(T y_plus, T roughness) {
  return log(1 + y_plus / (T(0.1186) + min(roughness, T(10)) * y_plus * T(1 / 32.6))) *
         T(1 / karman);
}

/// Gives a wall's stress, over the stress that a linear profile would have. The fluid moves at a
/// speed U at a height y over the wall, `reynolds` is U y / nu, and `roughness` is the height of
/// the sand grains over y. The result is 1 in the viscous sublayer.
///
/// The law is 1 / u+^4 = 1 / y+^4 + 1 / log_law^4, which holds from the wall to the outer flow.
template <class T>
NUPHAR_INLINE T stress_over_linear(T reynolds, T roughness) {
  if (reynolds < 1) return 1;
  // Since reynolds = u+ y+, the result is y+ / u+. The logarithm changes so slowly that two passes
  // find it to within 1%.
  T ratio = 1 + reynolds / 400;
  for (int pass = 0; pass < 2; ++pass) {
    T const turbulent = reynolds / square(log_law(sqrt(reynolds * ratio), roughness));
    T const half = square(turbulent) / 2;
    ratio = turbulent > 20 ? turbulent : sqrt(half + sqrt(square(half) + 1));
  }
  return ratio;
}

/// What the law makes of a sample of the flow.
template <class T>
struct WallShear {
  T speed;     ///< The sample's speed along the wall, and relative to it.
  T transfer;  ///< The wall's stress, over the density and that speed.
  T friction_velocity;
  /// The share of the stress that the law gives. The rest comes from plain no-slip, which is the
  /// better of the two where a cell is less than ten wall units wide.
  T modelled;

  /// The sample lies `height` cells over the wall.
  NUPHAR_INLINE WallShear(T sampled, T height, T spacing, T viscosity, T roughness)
      : speed(sampled) {
    T const y = height * spacing;
    transfer = viscosity / y * stress_over_linear(speed * (y / viscosity), roughness / y);
    friction_velocity = sqrt(transfer * speed);
    T const x = clamp(friction_velocity * (spacing + roughness) / viscosity / 10 - 1, T(0), T(1));
    modelled = x * x * (3 - 2 * x);
  }
};

/// A wall's flux is proportional to how much a sample differs from the wall, but is drawn from
/// fluid that differs by `local`. This gives the ratio of the two. It is limited, so that fluid
/// that is already close to the wall's value does not overshoot it.
template <class T>
NUPHAR_INLINE T to_sample(T sample, T local) {
  return 2 * abs(local) > abs(sample) ? max(sample / local, T(0)) : 2;
}

/// The law for a scalar, whose logarithmic part follows Kader (1981).
template <class T>
class ScalarLaw {
 public:
  ScalarLaw(double viscosity, double diffusivity) {
    double const prandtl = min(viscosity / diffusivity, 1e12);
    double const intercept = square(3.85 * cbrt(prandtl) - 1.3) + slope * log(prandtl);
    prandtl_ = T(prandtl);
    lift_ = T(max(intercept, 0.0));
    stretch_ = T(exp(min(intercept, 0.0) / slope));
  }

  /// Gives the flux from the wall, over the difference between the wall's value and that at the
  /// height y. Conduction and the logarithmic law are joined as they are for the velocity.
  NUPHAR_INLINE T transfer(WallShear<T> const& shear, T y, T viscosity) const {
    T const y_plus = shear.friction_velocity * (y / viscosity);
    T const conductive = viscosity / (prandtl_ * y);
    if (!(y_plus > 0)) return conductive;
    T const turbulent = shear.friction_velocity / (lift_ + T(slope) * log1p(stretch_ * y_plus));
    T const larger = max(conductive, turbulent);
    return larger * sqrt(sqrt(1 + square(square(min(conductive, turbulent) / larger))));
  }

 private:
  static constexpr double slope = 2.12;

  T prandtl_;
  T lift_;
  T stretch_;
};

/// Gives the friction velocity of a wall, over which the fluid moves at `speed` at some height.
inline double friction_velocity(double speed, double height, double viscosity, double roughness) {
  return WallShear<double>(speed, 1, height, viscosity, roughness).friction_velocity;
}

}  // namespace nuphar::detail
