// Fits a case's ports to their walls, before a run.
#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// Gives the shape of each port. Throws a KeyError for one that is not on a fixed wall.
std::vector<PortShape> fit_ports(Setup const& setup, Patches const& patches, SolidMask const& mask);

}  // namespace nuphar::detail
