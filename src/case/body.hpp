// The [[body]] tables of a case file.
#pragma once

#include "case/inputs.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Adds the body that a table describes to the setup or, if it has copies, adds each of them.
void read_body(Entry const& table, CaseInputs& inputs, Names& names, Setup& setup);

}  // namespace nuphar::detail
