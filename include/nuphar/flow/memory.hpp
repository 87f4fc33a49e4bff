#pragma once

#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// The bytes that a flow takes, with so many tiles in its band.
double memory_needed(Setup const& setup, std::int64_t band_tiles = 0);

/// What is wrong if a setup that needs so many bytes does not fit in `available`, or else nothing.
std::string memory_shortage(Setup const& setup, double needed, double available);

}  // namespace nuphar::detail
