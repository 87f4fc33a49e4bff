#pragma once

#include "nuphar/core/stopwatch.hpp"
#include "nuphar/flow/clock.hpp"

namespace nuphar::detail {

/// Shows how far a run has come: a bar on a terminal, and a line now and then in a log.
class Progress {
 public:
  Progress(Clock const& clock, double end, std::int64_t most_steps);
  ~Progress();
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;

  void show();

 private:
  double fraction_done() const;

  Clock const& clock_;
  double end_;
  double most_steps_;
  double fraction_at_start_ = fraction_done();
  bool terminal_;
  Stopwatch stopwatch_;
  double shown_at_ = 0;
  int shown_tenths_ = 0;
};

}  // namespace nuphar::detail
