// What can be learnt of a setup without solving it: its sizes, its speeds and its faults.
#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/immersed/census.hpp"

namespace nuphar::detail {

struct Survey {
  std::vector<BodySize> bodies;
  std::int64_t band_tiles = 0;
  Vec3 inflow{};            ///< The mean velocity over the inflows, each at its fastest.
  double inflow_speed = 0;  ///< The mean speed there and then.
  // The rest are the largest over the run. Those of a vector's components are summed in the last
  // two.
  double fall = 0;              ///< The acceleration of a free body under gravity.
  double spring_frequency = 0;  ///< In radians.
  double wall_speed = 0;
  double body_speed = 0;
  double initial_speed = 0;
  double side_speed = 0;
  double acceleration = 0;
};

/// Throws a KeyError for a formula that is not finite, or an inflow that has no way out.
Survey survey(Setup const& setup);

}  // namespace nuphar::detail
