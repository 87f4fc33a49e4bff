// The [tables] of a case file: measured curves, which formulas call by their names.
#pragma once

#include "case/inputs.hpp"

namespace nuphar::detail {

/// Reads the file of one entry of [tables].
std::shared_ptr<StoredCurve const> read_curve(Entry const& table, CaseInputs& inputs);

}  // namespace nuphar::detail
