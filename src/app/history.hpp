#pragma once

#include "nuphar/flow/stepper.hpp"
#include "scales.hpp"

namespace nuphar::detail {

/// The lines of history.csv.
std::string history_header(Stepper const& stepper);
std::string history_row(Stepper const& stepper, Scales const& scales);

}  // namespace nuphar::detail
