#pragma once

#include <filesystem>

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

/// Draws the vorticity about z and the bodies, on the middle plane across z. For all ranks
/// together.
void write_preview(std::filesystem::path const& path, Grid<3> const& grid, AnyFlow& flow);

}  // namespace nuphar::detail
