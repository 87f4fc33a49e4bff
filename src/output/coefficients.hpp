#pragma once

#include <cstdint>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// The drag and lift coefficients over the last half of a run, in that order. The rms values are
/// taken about the means.
struct Coefficients {
  Vec<double, 2> mean{};
  Vec<double, 2> rms{};
  double frequency = 0;  ///< The frequency of the lift, or zero if it does not oscillate.
};

/// The history of a body's drag and lift. Its memory is bounded, because more and more steps are
/// averaged into each bin as the run grows.
class ForceSeries {
 public:
  /// `bodies` is the number of bodies in the case. The more there are, the fewer bins each gets.
  explicit ForceSeries(std::size_t bodies = 1);

  /// Adds the mean drag and lift of a step.
  void add(double dt, Vec<double, 2> const& value);

  Coefficients last_half() const;

  void serialize(auto& record) { record(steps_, steps_per_bin_, bins_); }

 private:
  struct Bin {
    double duration = 0;
    Vec<double, 2> mean{};
    Vec<double, 2> variance{};

    void merge(Bin const& other);
    void serialize(auto& record) { record(duration, mean, variance); }
  };

  std::size_t most_bins_;
  std::vector<Bin> bins_;
  std::int64_t steps_ = 0;
  std::int64_t steps_per_bin_ = 1;
};

}  // namespace nuphar::detail
