#pragma once

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

/// The longest step that crosses `cfl` cells in a flow as it is now. It also
/// allows for the most that bodies, sides and accelerations ever drive, so that no step from rest
/// can skip what they do. `source` is the acceleration from a program's own terms.
double step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now, double cfl,
                  double source = 0);

}  // namespace nuphar::detail
