#pragma once

#include <cstdint>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// Drag and lift over the last half of a run. The rms values are about the means.
struct Coefficients {
  Vec<double, 2> mean{};
  Vec<double, 2> rms{};
  double frequency = 0;  ///< Of the lift; zero unless it swings through a whole cycle.
};

/// A body's drag and lift in time. Its memory is bounded: steps share bins as the run grows.
class ForceSeries {
 public:
  /// The more bodies there are, the fewer bins each gets.
  explicit ForceSeries(std::size_t bodies = 1);

  /// Adds the means over a step.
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
