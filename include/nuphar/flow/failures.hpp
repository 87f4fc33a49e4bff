// Reports the ways in which a time step can fail. Every Error thrown here is of the kind
// `diverged`.
#pragma once

#include <string>

#include "nuphar/core/error.hpp"
#include "nuphar/core/vec.hpp"
#include "nuphar/poisson/report.hpp"

namespace nuphar::detail {

/// A failure whose message does not yet say where in the domain it happened. The code that takes
/// the step catches it, and adds the place where the fluid is fastest.
struct Unplaced : Error {
  explicit Unplaced(std::string const& message) : Error(Kind::diverged, message) {}
};

/// Throws an Unplaced error which says that the solution blew up. `sign` is the symptom, such as
/// "it is no longer finite".
[[noreturn]] void blow_up(std::string const& sign);
/// Throws an Error which says that the solution blew up at a known place.
[[noreturn]] void blow_up(std::string const& sign, Vec3 const& place, int dimensions);

/// Returns a place in words for a message, such as "near (1, 0.5)".
std::string near(Vec3 const& place, int dimensions);

/// Throws if the pressure solve did not converge.
void require_convergence(SolveReport const& report);

/// Throws an Error which says that the pocket of fluid around a place is made to change its volume.
[[noreturn]] void refuse_squeeze(Vec3 const& place, int dimensions);

/// Throws an Error which says that the divergence is `excess` times its tolerance, and is largest
/// at the given place.
[[noreturn]] void refuse_divergence(double excess, Vec3 const& place, int dimensions);

/// Throws if the flows into and out of a domain that has no outflow differ by more than 1%.
/// inflow[0] is the net flow through the sides, and inflow[1] is the sum of the flows' magnitudes.
void require_balance(Vec<double, 2> const& inflow);

}  // namespace nuphar::detail
