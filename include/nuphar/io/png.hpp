#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

using Rgb = Vec<std::uint8_t, 3>;

/// Writes a picture whose pixels are given row by row, from the top.
void write_png(std::filesystem::path const& path, int width, std::vector<Rgb> const& pixels);

}  // namespace nuphar::detail
