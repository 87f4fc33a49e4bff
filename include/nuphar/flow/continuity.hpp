#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/immersed/census.hpp"

namespace nuphar::detail {

/// Throws a KeyError if fluid that crosses a side has no way on.
void check_continuity(Setup const& setup, Census& census);

}  // namespace nuphar::detail
