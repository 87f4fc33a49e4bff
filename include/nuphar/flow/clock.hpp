#pragma once

#include <cstdint>

#include "nuphar/core/record.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Counts steps, and fits them to the times of snapshots and to the end.
class Clock {
 public:
  explicit Clock(Timing const& timing) : timing_(timing), time_(timing.start), origin_(time_) {}

  double time() const { return time_; }
  std::int64_t steps() const { return steps_; }
  double last_step() const { return last_step_; }
  bool finished() const { return time_ >= timing_.end; }

  /// How many whole intervals of this length have passed since the start.
  std::int64_t intervals(double every) const;

  /// The next time that a step must land on.
  double target() const;

  /// Moves on by the fixed step, or else by at most `longest`.
  void tick(double longest);

  /// The timing may differ between writing and reading.
  void serialize(Record& record);

 private:
  double fixed_time() const {
    return origin_ + static_cast<double>(steps_ - origin_steps_) * timing_.step;
  }

  Timing timing_;
  double time_;

  double origin_;  ///< The time from which fixed steps count, and the steps before that.
  std::int64_t origin_steps_ = 0;
  double last_step_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t intervals_ = 0;  ///< How many times `every` has passed.
};

}  // namespace nuphar::detail
