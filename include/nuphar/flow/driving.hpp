#pragma once

#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Returns whether something that drives the flow, such as an inflow, a source or a body's motion,
/// takes values after the time `now` that it has not had since the time `since`. Differences under
/// the share `tolerance` of its size do not count.
bool driving_will_change(Setup const& setup, double since, double now, double tolerance);

/// Returns how often in a unit of time the quickest of those drives changes by its own size, on
/// average over the run.
double swings_of_driving(Setup const& setup);

}  // namespace nuphar::detail
