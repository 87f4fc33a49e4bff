#pragma once

#include <cstdint>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// The drag and lift coefficients over some part of a run, in that order. The rms values are taken
/// about the means.
struct Coefficients {
  Vec<double, 2> mean{};
  Vec<double, 2> rms{};
  double frequency = 0;   ///< The frequency of the lift, or zero if it does not oscillate.
  double drag_error = 0;  ///< A 95% bound on the error of the mean drag.
};

/// The history of a body's drag and lift. Its memory is bounded, because more and more steps are
/// averaged into each bin as the run grows. Its times count from the start of the run.
class ForceSeries {
 public:
  /// `bodies` is the number of bodies in the case. The more there are, the fewer bins each gets.
  explicit ForceSeries(std::size_t bodies = 1);

  /// Adds the mean drag and lift of a step.
  void add(double dt, Vec<double, 2> const& value);

  /// Gives the coefficients of the last bins that span this much time.
  Coefficients last(double duration) const;
  Coefficients last_half() const;

  /// Gives only the means and the rms values, between two times.
  Coefficients moments(double from, double to) const;

  /// Divides the time between `from` and `to` into equal spans, and gives the mean drag in each.
  std::vector<double> drag_samples(double from, double to, int count = 256) const;

  void serialize(auto& record) { record(steps_, steps_per_bin_, bins_); }

 private:
  struct Bin {
    double duration = 0;
    Vec<double, 2> mean{};
    Vec<double, 2> variance{};

    void merge(Bin const& other);
    void serialize(auto& record) { record(duration, mean, variance); }
  };

  /// Merges the bins into `count` of equal length between two times.
  std::vector<Bin> rebinned(double from, double to, int count) const;

  std::size_t most_bins_;
  std::vector<Bin> bins_;
  std::int64_t steps_ = 0;
  std::int64_t steps_per_bin_ = 1;
};

}  // namespace nuphar::detail
