// The labels of loops, and the timing behind `nuphar bench --profile`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace nuphar::detail {

/// The name of a loop, as Kokkos Tools and error messages show it.
struct Label {
  char const* name;
  double bytes;  ///< The least that the loop must read and write for a cell, or 0 if unknown.

  Label(char const* text, double bytes_per_cell = 0) : name(text), bytes(bytes_per_cell) {}
};

/// The label of a loop that reads and writes so many values of type T for each cell.
template <class T>
Label traffic(char const* name, double values) {
  return {name, values * sizeof(T)};
}

struct Cost {
  double seconds = 0;
  double bytes = 0;
};

/// The cost of the loops with each label.
using Profile = std::map<std::string, Cost>;

/// Times the context's kernels into `profile`, at the price of a fence each. Null ends the timing.
void record_kernels(Profile* profile);

/// Adds the kernels that are launched during its life to the profile, if one is being recorded.
class KernelTimer {
 public:
  explicit KernelTimer(Label label, std::int64_t cells = 0);
  ~KernelTimer();
  KernelTimer(KernelTimer const&) = delete;
  KernelTimer& operator=(KernelTimer const&) = delete;

 private:
  std::function<void()> stop_;
};

}  // namespace nuphar::detail
