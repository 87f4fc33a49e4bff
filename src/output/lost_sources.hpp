#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

/// Returns a warning for each scalar whose source lies partly inside an insulated body at the
/// start. That part never reaches the fluid. A source that is the same everywhere gets no warning.
std::vector<std::string> lost_source_warnings(CaseFile const& from);

}  // namespace nuphar::detail
