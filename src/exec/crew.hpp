// How many CPU threads a loop takes. All threads wait for each other at the end of a loop, so one
// that has to share its core with another program holds up the rest. A run is then quicker with
// fewer.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "nuphar/core/stopwatch.hpp"

namespace nuphar::detail {

class Crew {
 public:
  /// Gives the number of threads for the next loop, which is at most `most`.
  int threads(int most) {
    if (double const seconds = stopwatch_.seconds(); seconds > period) {
      double const waited = seconds_waited();
      review((waited - waited_) / seconds, most);
      waited_ = waited;
      stopwatch_ = {};
    }
    return working(most);
  }

  int working(int most) const { return std::max(most - resting_, 1); }

  /// Sends a quarter of the threads to rest if some were short of a core in the last period.
  /// `waiting` is their mean number. After two calm seconds, one thread comes back.
  void review(double waiting, int most) {
    int const count = working(most);
    if (count > 1 && waiting > 0.25 + 0.02 * count) {
      resting_ += std::max(count / 4, 1);
      calm_periods_ = 0;
    } else if (resting_ > 0 && ++calm_periods_ >= 2 / period) {
      --resting_;
    }
  }

 private:
  static constexpr double period = 0.1;

  /// Gives the time for which this process's threads have been ready to run, but had no core.
  static double seconds_waited() {
    double nanoseconds = 0;
    std::error_code unknown;
    for (auto const& thread : std::filesystem::directory_iterator("/proc/self/task", unknown)) {
      double running = 0;
      double waiting = 0;
      std::ifstream(thread.path() / "schedstat") >> running >> waiting;
      nanoseconds += waiting;
    }
    return 1e-9 * nanoseconds;
  }

  Stopwatch stopwatch_;
  double waited_ = seconds_waited();
  int resting_ = 0;
  int calm_periods_ = 0;
};

}  // namespace nuphar::detail
