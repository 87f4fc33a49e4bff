#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/immersed/solid_mask.hpp"

namespace nuphar::detail {

/// Checks that the boundary conditions can conserve mass. It throws a KeyError if the flows through
/// the sides of a connected region of fluid do not balance, and that region has no outflow. It also
/// throws if fixed bodies cover every inflow.
void check_continuity(Setup const& setup, Patches const& patches, SolidMask const& mask,
                      std::vector<PortShape>& ports);

}  // namespace nuphar::detail
