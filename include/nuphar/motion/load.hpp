#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// What the fluid does to a body, as a mean over a step. Moments are about the body's origin.
template <class G>
struct LoadOf {
  Vec<G, 3> force{};
  Vec<G, 3> moment{};
  Vec<G, 3> pressure_force{};
  Vec<G, 3> pressure_moment{};

  void serialize(auto& record) { record(force, moment, pressure_force, pressure_moment); }
};

using Load = LoadOf<double>;

}  // namespace nuphar::detail
