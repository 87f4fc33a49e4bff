// A left ventricle that pumps through two valves into arteries and veins, once a second. Pressures
// are in mmHg and volumes in ml. Kernels may call any helper marked KOKKOS_INLINE_FUNCTION.
#pragma once

#include <nuphar/nuphar.hpp>

namespace heart {

using namespace nuphar;

enum Parameter { tau_es, tau_ep, r_mv, z_ao, r_s, c_sa, c_sv, e_max, e_min, parameter_count };
enum Variable { p_lv, p_sa, p_sv, volume };
using Parameters = Vec<double, parameter_count>;
using State = Vec<double, 4>;

inline constexpr int steps_per_beat = 1000;

KOKKOS_INLINE_FUNCTION Parameters nominal() {
  return {0.3, 0.45, 0.006, 0.033, 1.11, 1.13, 11, 1.5, 0.03};
}

KOKKOS_INLINE_FUNCTION double valve(double pressure_drop, double resistance) {
  return max(pressure_drop, 0) / resistance;
}

/// The ventricle's stiffness, with its rate of change for the slope.
KOKKOS_INLINE_FUNCTION Dual<double> elastance(Parameters const& p, double time) {
  auto const t = Dual<double>::variable(time - floor(time));
  if (t >= p[tau_ep]) return p[e_min];
  auto const phase = t < p[tau_es] ? t / p[tau_es] : 1 + (t - p[tau_es]) / (p[tau_ep] - p[tau_es]);
  return p[e_min] + (p[e_max] - p[e_min]) * (1 - cos(pi * phase)) / 2;
}

KOKKOS_INLINE_FUNCTION double aortic_flow(Parameters const& p, State const& y) {
  return valve(y[p_lv] - y[p_sa], p[z_ao]);
}

KOKKOS_INLINE_FUNCTION State rate(Parameters const& p, double t, State const& y) {
  double const aortic = aortic_flow(p, y);
  double const mitral = valve(y[p_sv] - y[p_lv], p[r_mv]);
  double const systemic = (y[p_sa] - y[p_sv]) / p[r_s];
  auto const e = elastance(p, t);
  return {e.value * (mitral - aortic) + y[p_lv] * e.slope[0] / e.value,
          (aortic - systemic) / p[c_sa], (systemic - mitral) / p[c_sv], mitral - aortic};
}

/// Lets seven beats settle, and calls watch(t, y) after each step of the eighth.
template <class Watch>
KOKKOS_INLINE_FUNCTION void eighth_beat(Parameters const& p, Watch const& watch) {
  auto const f = [&](double t, State const& y) { return rate(p, t, y); };
  State const settled = integrate(f, State{6, 6, 6, 200}, 0, 7, 7 * steps_per_beat);
  integrate(f, settled, 7, 8, steps_per_beat, watch);
}

}  // namespace heart
