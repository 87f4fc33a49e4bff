#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

/// The setup of a case, ready to start from the checkpoint that initial.from names, if any. It
/// throws a KeyError if that checkpoint is missing or does not fit.
Setup with_earlier_state(CaseFile const& from);

}  // namespace nuphar::detail
