#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar {

NUPHAR_BEGIN_TAKING_CLOSURES

/// Integrates y' = rate(t, y) from time `from` to time `to`, in equal steps of the classical
/// fourth-order Runge-Kutta method, and returns the final y. It calls watch(t, y) after each step.
/// y is a number or a Vec.
template <class State>
NUPHAR_INLINE State integrate(auto const& rate, State y, double from, double to, int steps,
                              auto const& watch) {
  double const dt = (to - from) / steps;
  for (int n = 0; n < steps; ++n) {
    double const t = from + n * dt;
    State const k1 = rate(t, y);
    State const k2 = rate(t + dt / 2, State(y + dt / 2 * k1));
    State const k3 = rate(t + dt / 2, State(y + dt / 2 * k2));
    State const k4 = rate(t + dt, State(y + dt * k3));
    y += dt / 6 * (k1 + 2 * (k2 + k3) + k4);
    watch(t + dt, y);
  }
  return y;
}

NUPHAR_END_TAKING_CLOSURES

/// Integrates y' = rate(t, y) in the same way, for a caller that needs only the final y.
template <class State>
NUPHAR_INLINE State integrate(auto const& rate, State const& y, double from, double to, int steps) {
  return integrate(rate, y, from, to, steps, [](double /*t*/, State const& /*y*/) {});
}

}  // namespace nuphar
