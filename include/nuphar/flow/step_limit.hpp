#pragma once

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

/// Returns the longest time step for which the Courant number, with diffusion included, is at most
/// `cfl` in the flow that `now` describes. The limit also allows for the largest speeds and
/// accelerations that the survey found in the whole run. Without that, a long step in fluid at rest
/// could skip the moment when a body or an inflow starts. `source` is the largest acceleration from
/// the source terms of a user's program.
double step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now, double cfl,
                  double source = 0);

/// Returns that limit for a step with implicit diffusion.
double implicit_step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now,
                           double cfl, double source = 0);

}  // namespace nuphar::detail
