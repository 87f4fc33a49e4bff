#pragma once

#include "nuphar/core/macros.hpp"
#include "nuphar/exec/range.hpp"

namespace nuphar::detail {

template <class Selected, class Take>
struct Numbering {
  using value_type = int;

  int count;
  Selected selected;
  Take take;
  double* total;

  NUPHAR_INLINE void operator()(int n, int& number, bool final) const {
    if (selected(n)) {
      if (final) take(n, number);
      ++number;
    }
    if (final && n == count - 1) *total = number;
  }
};

/// Numbers the items below `count` for which selected(n) holds, in order, and calls take(n, number)
/// for each. Gives how many there are.
template <class Selected, class Take>
int number_selected(char const* label, int count, Selected const& selected, Take const& take) {
  if (count == 0) return 0;
  KernelResults const total = expect_results(label, 1);
  Numbering<Selected, Take> const numbering{count, selected, take, total.room.data()};
  if constexpr (on_gpu) {
    using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
    Kokkos::parallel_scan(label, light_weight(Policy(space(), 0, count)), numbering);
  } else {
    // Kokkos 3.4 refuses a scan from any thread but the one that started it, and these are short.
    launch_range(label, 1, [&](std::int64_t /*only*/) {
      for (int n = 0, number = 0; n < count; ++n) numbering(n, number, true);
    });
  }
  return static_cast<int>(total.await()[0]);
}

}  // namespace nuphar::detail
