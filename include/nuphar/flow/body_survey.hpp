// The part of a survey that follows the motion of the bodies through the run.
#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

struct MeasuredBodies {
  std::vector<BodySize> sizes;
  std::vector<BandSize> bands;  ///< There is one for each patch.
};

/// Measures each body on the finest patch that holds all its walls. `base` is the base grid's mask.
MeasuredBodies measure_bodies(Patches const& patches, SolidMask const& base,
                              std::vector<Body> const& bodies, double t);

/// Sets the members of `result` by which bodies limit the time step: `body_speed`, `fall` and
/// `spring_frequency`. It throws a KeyError if a body jumps, if a free body covers no cell, or if
/// the solid changes its volume in a closed domain.
void survey_bodies(Setup const& setup, SolidMask const& mask, Survey& result);

}  // namespace nuphar::detail
