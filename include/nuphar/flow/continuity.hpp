#pragma once

#include "nuphar/body/census.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Throws a KeyError if fluid that crosses a side has no way on.
void check_continuity(Setup const& setup, Census& census);

}  // namespace nuphar::detail
