// The law of the wall, which gives a turbulent boundary layer's stress from one velocity within it.
// This header does not include Kokkos.
#pragma once

#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// Von Karman's constant, which is the inverse slope of the logarithmic law.
inline constexpr double karman = 0.41;

/// Gives the logarithmic law's u+ at a height of `y_plus` wall units. `roughness` is the height of
/// the sand grains over that height. A smooth wall has ln(y+) / karman + 5.2, a fully rough one has
/// 8.5 - ln(roughness) / karman, and Colebrook's rule joins the two.
template <class T>
NUPHAR_INLINE T log_law(T const& y_plus, T const& roughness) {
  using R = Real<T>;
  return log1p(y_plus / (R(0.1186) + roughness * y_plus / R(32.6))) / R(karman);
}

/// Gives a wall's stress, over the stress that a linear profile would have. The fluid moves at a
/// speed U at a height y over the wall, `reynolds` is U y / nu, and `roughness` is the height of
/// the sand grains over y. The result is 1 in the viscous sublayer.
///
/// The law is 1 / u+^4 = 1 / y+^4 + 1 / log_law^4, which holds from the wall to the outer flow.
template <class T>
NUPHAR_INLINE T stress_over_linear(T const& reynolds, T const& roughness) {
  if (reynolds < 1) return 1;
  // Since reynolds = u+ y+, the result is y+ / u+. The logarithm changes so slowly that three
  // passes find it to a few parts in a thousand.
  T ratio = 1 + reynolds / 400;
  for (int pass = 0; pass < 3; ++pass) {
    T const half = square(reynolds / square(log_law(sqrt(reynolds * ratio), roughness))) / 2;
    ratio = sqrt(half + hypot(half, T(1)));
  }
  return ratio;
}

/// Gives the friction velocity of a wall, over which the fluid moves at `speed` at some height.
inline double friction_velocity(double speed, double height, double viscosity, double roughness) {
  return sqrt(viscosity * speed / height *
              stress_over_linear(speed * height / viscosity, roughness / height));
}

}  // namespace nuphar::detail
