#pragma once

#include "nuphar/flow/stepper.hpp"

namespace nuphar::detail {

/// Tells from a few looks at the velocity and the scalars whether they have reached a steady state.
/// All ranks call each function together, and get the same answers.
class SteadyWatch {
 public:
  /// Looks at the flow, if it is time to. Returns whether it looked and found every field within
  /// `tolerance` of its steady state, relative to its own range.
  bool finds_steady(Stepper& stepper, double tolerance);

  /// The time of the earliest look on which the last answer rests.
  double since() const { return looks_.front().time; }

  /// Estimates how far from its steady state the velocity may have stalled, relative to its range.
  /// It stalls once the change in a step is lost to rounding.
  double stall(Setup const& setup) const;

  void serialize(Record& record) { record(looks_, step_, widest_, steps_to_settle_); }

  /// A field in brief. It has the least, the mean and the largest value of each component in each
  /// block of cells, so that neither a wide change nor a narrow one is lost.
  using Digest = std::vector<double>;

 private:
  struct Look {
    double time = 0;
    std::vector<Digest> fields;  ///< The velocity comes first, and then the scalars.

    void serialize(Record& record) { record(time, fields); }
  };

  /// Returns whether a field has come to rest to within `allowed`. Changes under `noise` may be
  /// errors of the solver.
  bool has_settled(std::size_t field, double allowed, double noise) const;

  std::vector<Look> looks_;
  std::int64_t step_ = 0;             ///< The step of the last look.
  std::vector<double> widest_;        ///< The largest range that each field has had.
  std::int64_t steps_to_settle_ = 0;  ///< The step from which a velocity has been steady, or zero.
};

}  // namespace nuphar::detail
