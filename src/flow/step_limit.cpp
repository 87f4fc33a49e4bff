#include "nuphar/flow/step_limit.hpp"

namespace nuphar::detail {
namespace {

/// The sum of the sizes of the components, which is what a step has to allow for.
double taxicab(Vec3 const& v) { return abs(v[0]) + abs(v[1]) + abs(v[2]); }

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

StepLimit::StepLimit(Setup const& setup, Survey const& survey)
    : setup_(setup),
      sizes_(survey.bodies),
      viscous_speed_(viscous_factor(setup) * setup.viscosity / setup.grid.spacing) {
  // A formula of time is read at every step, and so at fewer places.
  auto const watch = [&](Formula3 const& f, auto const& points, std::vector<Gauge>& gauges,
                         double& largest) {
    int const few = setup.dimensions == 2 ? 15 : 5;
    for (Vec3 const& x : points(f.uses_place() ? (f.uses(Op::t) ? few : 64) : 1)) {
      if (f.uses(Op::t)) gauges.push_back({&f, x});
      if (!f.uses(Op::t)) largest = max(taxicab(f(x, 0)), largest);
    }
  };
  for (Side const& side : setup.sides) {
    watch(
        side.velocity, [&](int most) { return setup.sample_points(most, side); }, velocities_,
        side_speed_);
  }
  watch(
      setup.acceleration, [&](int most) { return setup.sample_points(most); }, accelerations_,
      acceleration_);
}

double StepLimit::gain(double t, double dt) const {
  double rise = 0;
  double acceleration = acceleration_;
  // No period fits all of these shares of the step.
  for (double const share : {0.23, 0.61, 1.0}) {
    double const then = t + share * dt;
    for (auto const& [f, x] : velocities_) rise = max(taxicab((*f)(x, then) - (*f)(x, t)), rise);
    for (auto const& [f, x] : accelerations_) {
      acceleration = max(taxicab((*f)(x, then)), acceleration);
    }
    for (std::size_t n = 0; n < sizes_.size(); ++n) {
      if (!setup_.bodies[n].moves()) continue;
      Pose const pose = setup_.bodies[n].pose(then, t);
      double const rate = taxicab(pose.acceleration) + taxicab(pose.spin_rate) * sizes_[n].reach;
      rise = max(rate * share * dt, rise);
    }
  }
  return rise + acceleration * dt;
}

double StepLimit::operator()(double t, double outgoing_speed, double longest) const {
  double speed = max(outgoing_speed, side_speed_);
  for (auto const& [f, x] : velocities_) speed = max(taxicab((*f)(x, t)), speed);
  speed += viscous_speed_;
  double const travel = setup_.time.cfl * setup_.grid.spacing;
  for (double dt = min(longest, travel / speed);; dt /= 2) {
    double const allowed = travel / (speed + gain(t, dt));
    if (!(allowed < dt / 2)) return min(allowed, dt);
  }
}

}  // namespace nuphar::detail
