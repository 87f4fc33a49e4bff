// What the program and a user's Simulation share of a run.
#pragma once

#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/flow/stepper.hpp"
#include "run/output_folder.hpp"

namespace nuphar::detail {

class Results;

/// An Error from here has the line of the case that is to blame.
std::unique_ptr<Stepper> start_case(CaseFile const& from, FlowMaker const& make = make_plain_flow);

class Run {
 public:
  /// Checks the folder and any checkpoint, which is quick beside the start of a flow. From now on,
  /// signals ask for a stop.
  Run(CaseFile const& from, RunOptions options);

  bool is_done() const { return folder_.is_done(); }
  bool resumes() const { return folder_.checkpoint() != nullptr; }

  /// Steps to the end or to a stop, and writes the folder. Gives the exit status.
  int go(Stepper& stepper, ProgramState const& state, std::function<void()> const& after_step);

 private:
  /// Tells whether it was asked to stop.
  bool march(Stepper& stepper, Results& results, std::function<void()> const& after_step,
             std::function<void()> const& save);

  Stopwatch stopwatch_;
  CaseFile const& case_;
  RunOptions options_;
  StopRequests requests_;
  CaseRecord record_;
  OutputFolder folder_;
};

}  // namespace nuphar::detail
