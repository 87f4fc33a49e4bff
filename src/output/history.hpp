#pragma once

#include "nuphar/flow/stepper.hpp"
#include "output/scales.hpp"

namespace nuphar::detail {

/// The lines of history.csv.
std::string history_header(Stepper& stepper, CaseFile const& from);
std::string history_row(Stepper& stepper, CaseFile const& from, Scales const& scales);

}  // namespace nuphar::detail
