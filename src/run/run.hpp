// Runs a case from its start to its end. The program and a user's Simulation both use this.
#pragma once

#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/flow/stepper.hpp"
#include "run/output_folder.hpp"

namespace nuphar::detail {

class Results;

/// Sets up the flow of a case. An Error that it throws names the line of the case that caused it.
std::unique_ptr<Stepper> start_case(CaseFile const& from, FlowMaker const& make = make_plain_flow);

class Run {
 public:
  /// Checks the folder and any checkpoint, which takes much less time than setting up a flow. While
  /// the Run lives, signals ask it to stop.
  Run(CaseFile const& from, RunOptions options);

  bool is_done() const { return folder_.is_done(); }
  bool resumes() const { return folder_.checkpoint() != nullptr; }

  /// Takes steps until the end or a stop, and writes the results. Returns the exit status.
  int go(Stepper& stepper, ProgramState const& state, std::function<void()> const& after_step);

 private:
  /// The loop over the time steps. Returns whether a signal or the walltime stopped it.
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
