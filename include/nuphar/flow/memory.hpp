// Estimates the memory that a flow needs, so that a grid that is too large is refused before it is
// allocated.
#pragma once

#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Returns the bytes that a flow needs, summed over all ranks, if its band has `band_tiles` tiles.
double memory_needed(Setup const& setup, std::int64_t band_tiles = 0);

/// Returns an empty string if the `needed` bytes fit in those `available`. Otherwise it returns a
/// message that says how much coarser the grid has to be.
std::string memory_shortage(Setup const& setup, double needed, double available);

}  // namespace nuphar::detail
