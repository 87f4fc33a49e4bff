// How many CPU threads a loop takes. All threads wait for each other at the end of a loop, so one
// that has to share its core with another program holds up the rest. A run is then quicker with
// fewer.
#pragma once

#include <sys/resource.h>

#include <algorithm>

#include "nuphar/core/stopwatch.hpp"

namespace nuphar::detail {

class Crew {
 public:
  /// Gives the number of threads for the next loop, which is at most `most`.
  int threads(int most) {
    if (double const seconds = stopwatch_.seconds(); seconds > period) {
      long const count = preemptions();
      review(static_cast<double>(count - preemptions_) / seconds, most);
      preemptions_ = count;
      stopwatch_ = {};
    }
    return working(most);
  }

  int working(int most) const { return most - resting_; }

  /// Sends a quarter of the threads to rest if the system often took a core from one of them in the
  /// last period. After two calm seconds, one comes back.
  void review(double preemptions_per_second, int most) {
    int const count = working(most);
    if (count > 1 && preemptions_per_second > 35 + 2 * count) {
      resting_ += std::max(count / 4, 1);
      calm_periods_ = 0;
    } else if (resting_ > 0 && ++calm_periods_ >= 2 / period) {
      --resting_;
    }
  }

 private:
  static constexpr double period = 0.1;

  static long preemptions() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nivcsw;
  }

  Stopwatch stopwatch_;
  long preemptions_ = preemptions();
  int resting_ = 0;
  int calm_periods_ = 0;
};

}  // namespace nuphar::detail
