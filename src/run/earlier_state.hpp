#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

/// The setup of a case, ready to start from the checkpoint that initial.from names, if any. Throws
/// a KeyError if that cannot be.
Setup with_earlier_state(CaseFile const& from);

}  // namespace nuphar::detail
