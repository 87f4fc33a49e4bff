#pragma once

#include <cstdint>

#include "nuphar/core/macros.hpp"

namespace nuphar::detail {

/// Returns term n of the SplitMix64 pseudo-random sequence that starts from `seed`. For a given n,
/// different seeds always give different results.
NUPHAR_INLINE std::uint64_t split_mix(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t z = seed + (n + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

}  // namespace nuphar::detail
