// The [[body]] tables of a case file.
#pragma once

#include "case/inputs.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// Adds the table's body to the setup, or each of its copies.
void read_body(Entry const& table, CaseInputs& inputs, Names& names, Setup& setup);

}  // namespace nuphar::detail
