// These structs tell a Poisson solve when to stop, and tell its caller how it went.
#pragma once

#include <optional>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// A solve stops when the residual's rms is under the absolute tolerance, or under the relative one
/// times the source's largest scale, or under `reduction` times the first residual.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  double reduction = 0;
  int most_cycles = 500;
  /// A thorough solve tries to lower even a residual that is within the tolerance. A small rms may
  /// hide a large error in a narrow passage.
  bool thorough = false;
};

struct SolveReport {
  bool converged = false;
  int cycles = 0;
  double residual = 0;        ///< The residual's root mean square at the end.
  double first_residual = 0;  ///< The same at the start.
  double target = 0;          ///< The residual that the solve had to reach.
  double scale = 0;           ///< The largest scale of the right-hand side.
  double imbalance = 0;  ///< The part of the sum of b that no p can match, and that was left out.
  double left_out = 0;   ///< The root mean square of all that was left out, also in pockets.
  /// The middle of a pocket in which more was left out than the grid's errors explain, if any.
  std::optional<Vec3> squeezed;
};

}  // namespace nuphar::detail
