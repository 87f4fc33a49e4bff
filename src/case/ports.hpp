// The [[port]] tables of a case file.
#pragma once

#include "case/inputs.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Reads a port. The setup must have its scalars, and `meshes` are those of its bodies.
Port read_port(Entry const& table, Setup const& setup, std::vector<MeshNote> const& meshes,
               Names& names);

}  // namespace nuphar::detail
