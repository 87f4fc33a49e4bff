#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace nuphar::detail {

/// Foresees the cycles of a solve. A step has two solves, each of which tends to repeat what it did
/// in the steps before.
class Habit {
 public:
  void start_solve() {
    std::rotate(sweeps_.begin(), sweeps_.end() - 1, sweeps_.end());
    sweeps_[0].clear();
  }

  /// Takes the sweeps on the finest level of the present solve's next cycle.
  void note(int sweeps) { sweeps_[0].push_back(sweeps); }

  /// Gives those sweeps beforehand, if that cycle is likely to come.
  std::optional<int> next_sweeps() const {
    std::size_t const cycle = sweeps_[0].size();
    if (cycle >= sweeps_[2].size() || cycle >= sweeps_[4].size()) return {};
    return sweeps_[2][cycle];
  }

 private:
  std::array<std::vector<int>, 5> sweeps_;  ///< These go back in time from the present solve.
};

}  // namespace nuphar::detail
