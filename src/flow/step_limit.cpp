#include "nuphar/flow/step_limit.hpp"

namespace nuphar::detail {
namespace {

/// The step must stay under h^2 / (factor * viscosity). Heun's method needs a factor of 2 D. The
/// ghosts of no-slip sides raise that by 0.31 for each of up to D - 1 axes. The factor in 2D
/// includes a margin of safety.
double viscous_factor(Setup const& setup) {
  int walls = 0;
  for (int j = 0; j < setup.dimensions; ++j) {
    if (setup.side(j, 0).kind.has_velocity || setup.side(j, 1).kind.has_velocity) ++walls;
  }
  return setup.dimensions == 2 ? 5 : 6 + 0.31 * min(walls, 2);
}

/// Gives the step that solves dt (speed + acceleration dt) = distance.
double time_to_cross(double distance, double speed, double acceleration) {
  return 2 * distance / (speed + std::sqrt(square(speed) + 4 * acceleration * distance));
}

double fastest_speed(Survey const& survey, Diagnostics const& now) {
  return max(now.outgoing_speed, max(survey.side_speed, survey.body_speed));
}

}  // namespace

double step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now, double cfl,
                  double source) {
  double const h = setup.finest_spacing();
  double diffusion = viscous_factor(setup) * (setup.viscosity + 2 * now.added_viscosity);
  for (CarriedScalar const& scalar : setup.scalars) {
    if (!scalar.has_conductors())
      diffusion = max(diffusion, 1.5 * setup.dimensions * scalar.diffusivity);
  }
  double const acceleration = survey.acceleration + source + survey.fall + now.buoyancy;
  // The step is also at most 1/25 of a spring's period.
  return min(time_to_cross(cfl * h, fastest_speed(survey, now) + diffusion / h, acceleration),
             cfl * 0.25 / survey.spring_frequency);
}

double implicit_step_limit(Setup const& setup, Survey const& survey, Diagnostics const& now,
                           double cfl, double source) {
  double const h = setup.finest_spacing();
  double const nu = setup.viscosity;
  double const speed = fastest_speed(survey, now);
  // Convection lags by one pass, which needs a shorter step unless diffusion damps it.
  double const crossing = h / max(speed, 1.5 * speed - 5 * nu / h);
  // Diffusion keeps any step stable that is under nu / speed^2, and that bounds the speed gained.
  auto const pushed = [&](double acceleration) {
    return max(time_to_cross(h, 0, acceleration), std::cbrt(nu / square(acceleration)));
  };
  double limit = min(crossing, pushed(survey.acceleration + source + now.buoyancy));
  if (setup.seeks_steady && survey.body_speed == 0) {
    limit = min(max(crossing, nu / square(speed)), pushed(now.buoyancy));
    // Scalars follow a long step in many short ones.
    if (!setup.scalars.empty()) limit = min(limit, 32 * crossing);
  }
  // The eddy viscosity lags as convection does.
  if (setup.turbulence)
    limit = min(limit, square(h) / (3 * viscous_factor(setup) * now.added_viscosity));
  return cfl * limit;
}

}  // namespace nuphar::detail
