// When a Poisson solve stops, and how it went.
#pragma once

namespace nuphar::detail {

/// A solve stops when the residual's rms is under the absolute tolerance, or under the relative one
/// times the source's largest scale.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct SolveReport {
  bool converged = false;
  int cycles = 0;
  double residual = 0;   ///< The residual's root mean square at the end.
  double scale = 0;      ///< The largest scale of the right-hand side.
  double imbalance = 0;  ///< The part of the sum of b that no p can match, and that was left out.
};

}  // namespace nuphar::detail
