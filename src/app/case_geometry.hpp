// The tables of a case file that say where things are.
#pragma once

#include "entry.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Sets the dimensions and the grid.
void read_domain(Entry const& domain, Setup& setup);

/// Sets the sides, and which axes of the grid are periodic.
void read_boundary(std::optional<Entry> const& boundary, Setup& setup);

Body read_body(Entry const& table, int dimensions, Words& names);

}  // namespace nuphar::detail
