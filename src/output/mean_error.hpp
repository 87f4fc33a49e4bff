// Statistics of a signal whose samples are evenly spaced in time and correlated.
#pragma once

#include <vector>

namespace nuphar::detail {

struct MeanError {
  double bound = 0;      ///< Half the width of the mean's 95% interval.
  bool is_long = false;  ///< Whether the signal holds some 20 independent samples or more.
  bool drifts = false;   ///< Whether it has more of a trend than its fluctuations explain.
};

/// Estimates the error of a signal's mean. `nuphar-post` has the same definition.
MeanError mean_error(std::vector<double> const& samples);

/// Returns the number of samples, up to `most`, that belong to the signal's start-up.
std::size_t start_up_samples(std::vector<double> const& samples, std::size_t most);

}  // namespace nuphar::detail
