// How many of each thing a case may have. The limits are far above real use, and turn a slip in a
// script that writes cases into a quick refusal.
#pragma once

#include "case/entry.hpp"

namespace nuphar::detail {

inline constexpr Limit body_limit{100'000, "bodies, with their copies",
                                  "Use fewer, or join fixed ones in a mesh."};

/// Refuses a case that has too many tables, parts or points, before any of them is read.
void require_limits(Entry const& root);

}  // namespace nuphar::detail
