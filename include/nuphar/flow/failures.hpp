// The ways in which a step can fail. Each function throws an Error of the kind `diverged`.
#pragma once

#include <string>

#include "nuphar/core/error.hpp"
#include "nuphar/core/vec.hpp"
#include "nuphar/poisson/report.hpp"

namespace nuphar::detail {

/// A failure whose message is still to get its place.
struct Unplaced : Error {
  explicit Unplaced(std::string const& message) : Error(Kind::diverged, message) {}
};

[[noreturn]] void blow_up(std::string const& sign);
[[noreturn]] void blow_up(std::string const& sign, Vec3 const& place, int dimensions);

/// As in "near (1, 0.5)".
std::string near(Vec3 const& place, int dimensions);

void require_convergence(SolveReport const& report);

/// Takes the net and the gross flow through the sides of a domain that has no outflow.
void require_balance(Vec<double, 2> const& inflow);

}  // namespace nuphar::detail
