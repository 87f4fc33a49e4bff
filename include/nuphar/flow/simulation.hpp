#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/clock.hpp"
#include "nuphar/flow/step_limit.hpp"

namespace nuphar::detail {

/// A flow with its clock. It needs a Runtime.
class Simulation {
 public:
  /// Throws before it allocates anything if the setup is unsound or does not fit in memory.
  explicit Simulation(Setup setup);
  Simulation(Simulation const&) = delete;
  Simulation& operator=(Simulation const&) = delete;

  /// Takes the next step. Throws an Error of the kind `diverged` if that fails.
  void step();

  Setup const& setup() const { return setup_; }
  Survey const& survey() const { return survey_; }
  Clock const& clock() const { return clock_; }
  Diagnostics const& diagnostics() const { return flow_->diagnostics(); }
  AnyFlow& flow() { return *flow_; }

  /// The longest step that is stable now, whatever the case asks for.
  double stable_step() const;

  double bytes_per_cell() const;

 private:
  Setup setup_;
  Survey survey_;
  StepLimit limit_;
  Clock clock_;
  std::int64_t bytes_before_;
  std::unique_ptr<AnyFlow> flow_;
  double longest_ = infinity;  ///< A cap on the next step, from the last.
};

/// What is wrong if a setup that needs so many bytes does not fit in `available`, or else nothing.
std::string memory_shortage(Setup const& setup, double needed, double available);

}  // namespace nuphar::detail
