// What the program and a user's Simulation share of a run.
#pragma once

#include "case.hpp"
#include "nuphar/case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/grid/runtime.hpp"

namespace nuphar::detail {

/// An Error from here has the line of the case that is to blame.
std::unique_ptr<Stepper> start_case(CaseFile const& from, FlowMaker const& make = make_plain_flow);

/// Steps to the end, and writes the output folder. The stopwatch gives its wall time.
void run_case(CaseFile const& from, Stepper& stepper, RunOptions const& options,
              std::function<void()> const& after_step, Stopwatch const& stopwatch = {});

}  // namespace nuphar::detail
