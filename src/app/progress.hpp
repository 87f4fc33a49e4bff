#pragma once

#include "nuphar/flow/clock.hpp"
#include "nuphar/grid/runtime.hpp"

namespace nuphar::detail {

/// Shows how far a run is: a bar on a terminal, and a line now and then in a log.
class Progress {
 public:
  Progress(double end, std::int64_t most_steps);
  ~Progress();
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;

  void show(Clock const& clock);

 private:
  double end_;
  double most_steps_;
  bool terminal_;
  Stopwatch stopwatch_;
  double shown_at_ = 0;
  int shown_tenths_ = 0;
};

}  // namespace nuphar::detail
