#pragma once

#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

/// Brings the values of an array together into slabs of whole rows, which lie in one piece in a
/// file. Ranks whose boxes lie side by side along x take these slabs in turn, and send each other
/// their parts of them. All ranks call this together.
///
/// `own` is this rank's box. `read` returns the values in a part of it, with x running fastest, and
/// `write` is called for each slab that falls to this rank.
void gather_rows(Region<3> const& own,
                 std::function<std::vector<std::byte>(Region<3> const&)> const& read,
                 std::function<void(Region<3> const&, std::vector<std::byte>)> const& write);

}  // namespace nuphar::detail
