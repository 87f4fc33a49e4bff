#include "output/goal_watch.hpp"

#include <fmt/format.h>

#include <bit>

#include "nuphar/flow/driving.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/known_drag.hpp"

namespace nuphar::detail {
namespace {

/// The drag is not judged before so many steps, nor before the fluid has passed so many reference
/// lengths or diffused over as many.
constexpr std::int64_t steps_before_judging = 128;
constexpr double passages_before_judging = 10;

/// The drag must also have been known at this share of the run. Otherwise the run would stop at the
/// first moment at which chance makes the error look small.
constexpr double earlier_verdict = 0.8;

/// A drag that does not fluctuate is known once the flow is steady to this share of the tolerance.
constexpr double steadiness_for_drag = 0.01;

/// A steady state does not count if rounding may have stalled it by so many tolerances.
constexpr double spoiling_stall = 10;

/// Ranks on unlike processors may round differently, and must still decide alike.
bool on_all_ranks(bool verdict) { return !on_any_rank(!verdict); }

/// Returns whether the drag is judged after this step. That is 32 times while the steps double.
bool is_judging_step(std::int64_t step) {
  auto const count = static_cast<std::uint64_t>(step);
  return step >= steps_before_judging && count % (std::bit_floor(count) / 32) == 0;
}

}  // namespace

void GoalWatch::update() {
  if (!case_.goal) return;
  Clock const& clock = stepper_.clock();
  auto const [kind, tolerance] = *case_.goal;
  bool const steady = kind == Goal::Kind::steady;
  if (steady ? !steady_.finds_steady(stepper_, tolerance)
             : !is_judging_step(clock.steps()) && !clock.finished())
    return;
  Setup const& setup = stepper_.setup();
  bool met = steady || are_drags_known();
  met = met && !driving_will_change(setup, steady ? steady_.since() : setup.time.start + start_up(),
                                    clock.time(), tolerance);
  met_ = on_all_ranks(met);
}

bool GoalWatch::are_drags_known() {
  double const passage =
      scales_.length / max(scales_.velocity, case_.setup.viscosity / scales_.length);
  if (age() < passages_before_judging * passage) return false;
  double const tolerance = case_.goal.value().tolerance;
  double const earlier = earlier_verdict * age();
  double const from = start_up();
  auto const known = [&](ForceSeries const& body) {
    return is_drag_known(body, from, age(), tolerance) &&
           is_drag_known(body, start_up_of(body, earlier, 0.5), earlier, tolerance);
  };
  auto const calm = [&](ForceSeries const& body) {
    return is_drag_calm(body, from, age(), tolerance);
  };
  if (on_all_ranks(std::ranges::all_of(forces_, known))) return true;
  if (!on_all_ranks(std::ranges::all_of(forces_, calm)) ||
      !steady_.finds_steady(stepper_, steadiness_for_drag * tolerance))
    return false;
  // An instability that only rounding has set off needs more time to show.
  steady_age_ = min(steady_age_, age());
  return age() >= 2 * steady_age_ || std::ranges::none_of(forces_, [&](ForceSeries const& body) {
           return has_no_lift(body, age() / 10, age());
         });
}

double GoalWatch::start_up() const {
  if (!case_.goal) return age() / 2;
  bool const steady = case_.goal->kind == Goal::Kind::steady;
  double const most = steady ? 0.9 : 0.5;
  double longest = forces_.empty() ? most * age() : 0;
  // The drag may settle long before the scalars do.
  if (steady && met_) longest = max(longest, steady_.since() - case_.setup.time.start);
  for (ForceSeries const& body : forces_) longest = max(longest, start_up_of(body, age(), most));
  return longest;
}

bool GoalWatch::is_converged() const {
  return met_ && steady_.stall(stepper_.setup()) <= spoiling_stall * case_.goal.value().tolerance;
}

std::string GoalWatch::doubt() const {
  if (!case_.goal) return "";
  Node const& root = case_.document.root;
  if (!met_) {
    bool const steady = case_.goal->kind == Goal::Kind::steady;
    return root.closest("time.end")
        .about(fmt::format("the run came to its end before {} to within {:g}. To go on, resume it "
                           "with a later end.{}",
                           steady ? "the flow was steady" : "the mean drag was known",
                           case_.goal->tolerance,
                           steady ? " If the history only flickers from step to step, also set "
                                    "time.cfl = 0.4."
                                  : ""));
  }
  double const stall = steady_.stall(stepper_.setup());
  if (stall <= case_.goal->tolerance) return "";
  return root.closest("time.until")
      .about(fmt::format("the flow settled so slowly that rounding may have stalled it {:.1g} of "
                         "its range short of the steady state. {}",
                         stall,
                         stepper_.setup().double_precision
                             ? "Raise time.tolerance."
                             : "Set numerics.precision = \"double\"."));
}

void GoalWatch::serialize(Archive& archive) {
  if (!case_.goal) return;
  std::string const name = "output/until_" + case_.goal->name();
  if (!archive.takes(name)) return;
  double tolerance = case_.goal->tolerance;
  archive.record(name, met_, tolerance, steady_age_, steady_);
  met_ = met_ && tolerance <= case_.goal->tolerance;
}

}  // namespace nuphar::detail
