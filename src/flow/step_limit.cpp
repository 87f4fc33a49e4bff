#include "nuphar/flow/step_limit.hpp"

namespace nuphar::detail {
namespace {

/// Heun's method needs 2 D. A no-slip side's ghosts raise that by 0.31 for each axis, up to D - 1
/// of them. In 2D there is a margin on top.
double viscous_factor(Setup const& setup) {
  int walls = 0;
  for (int j = 0; j < setup.dimensions; ++j) {
    if (holds_velocity(setup.side(j, 0).kind) || holds_velocity(setup.side(j, 1).kind)) ++walls;
  }
  return setup.dimensions == 2 ? 5 : 6 + 0.31 * min(walls, 2);
}

}  // namespace

double step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now, double cfl,
                  double source) {
  double const h = setup.grid.spacing;
  double diffusion = viscous_factor(setup) * (setup.viscosity + 2 * now.eddy_viscosity);
  for (CarriedScalar const& scalar : setup.scalars)
    diffusion = max(diffusion, 1.5 * setup.dimensions * scalar.diffusivity);
  double const speed =
      max(now.outgoing_speed, max(survey.side_speed, survey.body_speed)) + diffusion / h;
  double const acceleration = survey.acceleration + source + survey.fall + now.buoyancy;
  // The root of dt (speed + acceleration dt) = cfl h, and some 25 steps for a spring's period.
  return min(2 * cfl * h / (speed + std::sqrt(square(speed) + 4 * acceleration * cfl * h)),
             cfl * 0.25 / survey.spring_frequency);
}

}  // namespace nuphar::detail
