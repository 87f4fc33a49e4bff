#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/clock.hpp"
#include "nuphar/flow/steering.hpp"
#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// A flow with its clock. It chooses the length of each step, and watches for a blow-up.
class Stepper {
 public:
  /// Throws before it allocates anything if the setup is unsound or does not fit in memory.
  explicit Stepper(Setup setup, FlowMaker const& make = make_plain_flow);
  Stepper(Stepper const&) = delete;
  Stepper& operator=(Stepper const&) = delete;

  /// Takes the next step, which ends at the time `stop` or before. Throws an Error of the kind
  /// `diverged` if that fails.
  void step(double stop = infinity);

  /// Throws such an Error if the state is not fit to be saved.
  void verify();

  /// Throws if the next step could not take the values that the controls have been given.
  void check_controls() const { steering_.check(flow_->bodies()); }

  void serialize(Archive& archive);

  bool is_surging() const { return surging_; }
  Setup const& setup() const { return setup_; }
  Survey const& survey() const { return survey_; }
  Clock const& clock() const { return clock_; }
  Diagnostics const& diagnostics() const { return flow_->diagnostics(); }
  AnyFlow& flow() { return *flow_; }

  /// The number of cells on all levels.
  double cells() const { return count_cells(flow_->patches()); }

  /// The memory that the flow holds on all ranks together, for each cell.
  double bytes_per_cell() const;

 private:
  void attempt(std::function<void()> const& work);
  struct Plan {
    double limit;
    bool implicit;
  };

  Plan next_step(Diagnostics const& now) const;
  std::unique_ptr<AnyFlow> start(FlowMaker const& make) const;

  Setup setup_;
  Survey survey_;
  Steering steering_{setup_, survey_};
  Clock clock_;
  std::int64_t bytes_before_;
  double source_ = 0;          ///< The largest acceleration from a program's sources at the start.
  double longest_ = infinity;  ///< The next step is at most this long.
  bool surging_ = false;       ///< Whether the last step looked like a blow-up.
  std::unique_ptr<AnyFlow> flow_;
};

}  // namespace nuphar::detail
