#pragma once

#include <cstdint>

#include "nuphar/core/macros.hpp"
#include "nuphar/exec/space.hpp"

namespace nuphar::detail {

/// Adds to a sum that other threads add to at the same time. Kokkos 3 has a GPU's own instruction
/// only for `unsigned long long`. For any other type of that size it retries in a loop, which takes
/// very long if many threads share one sum.
NUPHAR_INLINE void add_atomically(std::uint64_t& sum, std::int64_t term) {
  using Word = std::conditional_t<NUPHAR_DEVICE_PASS, unsigned long long, std::uint64_t>;
  Kokkos::atomic_add(reinterpret_cast<Word*>(&sum), static_cast<Word>(term));
}

}  // namespace nuphar::detail
