// The part of a survey that follows the bodies through the run.
#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// Sets what the step has to allow for. Throws a KeyError for a motion that the fluid cannot
/// follow.
void survey_bodies(Setup const& setup, Census const& census, Survey& result);

}  // namespace nuphar::detail
