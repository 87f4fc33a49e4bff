#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// The longest step that crosses `cfl` cells when fluid leaves cells at `outgoing_speed`. It also
/// allows for the most that bodies, sides and accelerations ever drive, so that no step from rest
/// can skip what they do.
double step_limit(Setup const& setup, Survey const& survey, double outgoing_speed, double cfl);

}  // namespace nuphar::detail
