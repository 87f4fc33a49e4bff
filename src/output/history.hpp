#pragma once

#include "nuphar/flow/stepper.hpp"
#include "output/scales.hpp"

namespace nuphar::detail {

/// Returns the first line of history.csv. Throws an Error if two columns would have the same name.
std::string history_header(CaseFile const& from);

/// Returns the row of history.csv for the present state. All ranks must call it together.
std::string history_row(Stepper& stepper, CaseFile const& from, Scales const& scales);

}  // namespace nuphar::detail
