// The ways in which a step can fail. Each function throws an Error of the kind `diverged`.
#pragma once

#include <string>

#include "nuphar/core/vec.hpp"
#include "nuphar/poisson/report.hpp"

namespace nuphar::detail {

[[noreturn]] void blow_up(std::string const& sign);

void require_convergence(SolveReport const& report);

/// Takes the net and the gross flow through the sides of a domain that has no outflow.
void require_balance(Vec<double, 2> const& inflow);

}  // namespace nuphar::detail
