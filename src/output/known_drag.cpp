#include "output/known_drag.hpp"

#include "output/mean_error.hpp"

namespace nuphar::detail {
namespace {

/// Swings are growing if their rms rises by this factor from one span of time to the next.
constexpr double growing_swing = 1.3;

/// A drag is calm if its rms is under this share of the error that is allowed.
constexpr double calm_swing = 0.1;

/// A lift under this share of the drag comes from rounding errors in a symmetric flow.
constexpr double rounding_of_lift = 1e-5;

/// Changes under this share of the force are rounding errors of the sums.
constexpr double rounding_of_sums = 1e-12;

/// Returns whether the drag or the lift swings more in the second half of a time than in the first.
/// That shows an instability long before it changes the mean drag.
bool swings_grow(ForceSeries const& forces, double from, double to) {
  Coefficients const early = forces.moments(from, (from + to) / 2);
  Coefficients const late = forces.moments((from + to) / 2, to);
  return max<2>([&](auto k) { return late.rms[k] - growing_swing * early.rms[k]; }) >
         rounding_of_sums * norm(late.mean);
}

bool is_precise(MeanError const& error, Coefficients const& moments, double tolerance) {
  return error.bound <= tolerance * abs(moments.mean[0]);
}

}  // namespace

double start_up_of(ForceSeries const& forces, double end, double most) {
  auto const drag = forces.drag_samples(0, end);
  auto const count = static_cast<double>(drag.size());
  auto const first = start_up_samples(drag, static_cast<std::size_t>(most * count));
  return end * static_cast<double>(first) / count;
}

bool is_drag_known(ForceSeries const& forces, double from, double to, double tolerance) {
  MeanError const error = mean_error(forces.drag_samples(from, to));
  return is_precise(error, forces.moments(from, to), tolerance) && error.is_long && !error.drifts &&
         !swings_grow(forces, from, to) && !swings_grow(forces, (from + to) / 2, to);
}

bool is_drag_calm(ForceSeries const& forces, double from, double to, double tolerance) {
  Coefficients const late = forces.moments((from + to) / 2, to);
  return is_precise(mean_error(forces.drag_samples(from, to)), late, tolerance) &&
         late.rms[0] <= calm_swing * tolerance * abs(late.mean[0]) &&
         !swings_grow(forces, from, to);
}

bool has_no_lift(ForceSeries const& forces, double from, double to) {
  Coefficients const all = forces.moments(from, to);
  return abs(all.mean[1]) + all.rms[1] < rounding_of_lift * abs(all.mean[0]);
}

}  // namespace nuphar::detail
