#pragma once

#include "nuphar/flow/simulation.hpp"
#include "scales.hpp"

namespace nuphar::detail {

/// The lines of history.csv.
std::string history_header(Simulation const& simulation);
std::string history_row(Simulation const& simulation, Scales const& scales);

}  // namespace nuphar::detail
