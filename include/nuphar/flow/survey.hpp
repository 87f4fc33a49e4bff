// What can be learnt of a setup without solving it: its sizes, its speeds and its faults.
#pragma once

#include "nuphar/body/census.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

struct Survey {
  std::vector<BodySize> bodies;
  std::int64_t band_tiles = 0;
  Vec3 inflow{};            ///< The mean velocity over the inflows, when that is largest.
  double inflow_speed = 0;  ///< The mean speed there and then.
  double wall_speed = 0;    ///< This and the next two are the largest.
  double body_speed = 0;
  double initial_speed = 0;
};

/// Throws a KeyError for a formula that is not finite, or an inflow that has no way out.
Survey survey(Setup const& setup);

/// The bytes that a flow takes, with so many tiles in its band.
double memory_needed(Setup const& setup, std::int64_t band_tiles = 0);

}  // namespace nuphar::detail
