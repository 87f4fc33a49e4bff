#pragma once

#include <filesystem>

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

/// Draws the bodies and the vorticity on a plane through them. For all ranks together.
void write_preview(std::filesystem::path const& path, Grid<3> const& grid, AnyFlow& flow);

}  // namespace nuphar::detail
