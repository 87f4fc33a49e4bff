#pragma once

#include "output/coefficients.hpp"
#include "output/scales.hpp"
#include "output/steady_watch.hpp"

namespace nuphar::detail {

/// Watches a run for the goal that `time.until` sets. Its decisions depend only on the steps so
/// far, and so are the same on all ranks and after a restart.
class GoalWatch {
 public:
  /// The watch keeps these references. There is a series of forces for each body.
  GoalWatch(CaseFile const& from, Stepper& stepper, Scales const& scales,
            std::vector<ForceSeries> const& forces)
      : case_(from), stepper_(stepper), scales_(scales), forces_(forces) {}

  /// All ranks call this after each step, once its forces are in the series.
  void update();

  /// Whether the run has no more reason to go on.
  bool is_over() const { return met_; }

  /// Whether the goal is met, and rounding has not spoiled that.
  bool is_converged() const;

  /// The time at the start that the means of the forces leave out.
  double start_up() const;

  /// Tells why a finished run may have missed its goal. The text is empty if it has not.
  std::string doubt() const;

  void serialize(Archive& archive);

 private:
  bool are_drags_known();
  double age() const { return stepper_.clock().time() - case_.setup.time.start; }

  CaseFile const& case_;
  Stepper& stepper_;
  Scales const& scales_;
  std::vector<ForceSeries> const& forces_;
  SteadyWatch steady_;
  double steady_age_ = infinity;  ///< The age at which a calm drag first came with a steady flow.
  bool met_ = false;
};

}  // namespace nuphar::detail
