// The total of a reduction that may still be under way. A GPU stands idle while the host waits for
// a total, so code that needs several starts them all before it waits for the first.
#pragma once

#include <vector>

#include "nuphar/core/reduction.hpp"
#include "nuphar/exec/space.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

template <int N, int S>
struct Pending {
  using Rule = Reduction<N, S>;

  Vec<double, N> known = Rule::identity();
  std::vector<KernelResults> coming;  ///< Each holds some partial totals.
  bool shared = false;                ///< Whether the total is one over all ranks.

  void join(Pending const& other) {
    known = Rule::join(known, other.known);
    coming.insert(coming.end(), other.coming.begin(), other.coming.end());
  }

  Vec<double, N> await() const {
    auto total = known;
    for (KernelResults const& results : coming) {
      std::span<double const> const numbers = results.await();
      for (std::size_t n = 0; n < numbers.size(); n += N)
        total = Rule::join(total, vec<N>([&](auto k) { return numbers[n + k]; }));
    }
    if (shared) join_ranks(total.values, S);
    return total;
  }
};

}  // namespace nuphar::detail
