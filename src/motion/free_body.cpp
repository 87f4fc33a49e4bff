#include "nuphar/motion/free_body.hpp"

namespace nuphar::detail {
namespace {

/// The measured added mass is multiplied by this factor, because an overestimate keeps the coupling
/// stable and an underestimate may not.
constexpr double margin = 1.1;

/// The limits on the time step are found before the added mass is measured. They assume that it is
/// this fraction of the displaced mass.
constexpr double least_added = 0.3;

/// Converts a matrix over the six degrees of freedom from a rotated frame to the frame in which
/// that frame's `axes` are given.
Mat6 turned(Mat6 const& m, Mat3 const& axes) {
  Mat6 const both = mat<6>([&](int i, int j) { return i / 3 == j / 3 ? axes[i % 3][j % 3] : 0; });
  return multiply(transpose(both), multiply(m, both));
}

}  // namespace

FreeBody::FreeBody(Body const& body, BodySize const& size, Surroundings const& around, double t)
    : body_(body),
      dynamics_(*body.dynamics),
      gravity_(around.gravity),
      mass_(dynamics_.mass.value_or(dynamics_.density.value_or(0) * size.volume)),
      displaced_(around.density * size.volume),
      tumbles_(body.spin || (dynamics_.free[3] && dynamics_.free[4] && dynamics_.free[5] &&
                             about(dynamics_.stiffness) == Vec3{})),
      time_(t),
      pose_(body.pose(t)),
      start_(joined(pose_.position, pose_.angles)) {
  centroid_ = pose_.to_body(size.centroid);
  centre_of_mass_ = dynamics_.centre_of_mass.value_or(centroid_);
  inertia_ = dynamics_.inertia.value_or(
      mass_ * multiply(pose_.axes, multiply(size.inertia, transpose(pose_.axes))));
  Motion<double> const motion = body.motion(t);
  rates_ = joined(motion.velocity, motion.rotation_rate) + dynamics_.velocity;
  Vec6 const velocity = dot(rates_, basis(pose_.angles));
  pose_.velocity = along(velocity);
  pose_.spin = about(velocity);
}

double FreeBody::fall() const {
  return norm(gravity_) * abs(mass_ - displaced_) / (mass_ + least_added * displaced_);
}

double FreeBody::frequency() const {
  Mat6 const mass = (1 + least_added * displaced_ / mass_) * own_mass(pose_.axes);
  return max<6>([&](auto k) {
    return dynamics_.stiffness[k] > 0 ? sqrt(dynamics_.stiffness[k] / mass[k][k]) : 0;
  });
}

bool FreeBody::needs_added_mass(int freedom) const {
  if (!dynamics_.turns() && !body_.rotation.uses(Op::t) && !body_.spin)
    return dynamics_.free[freedom];
  if (freedom < 3) return dynamics_.travels();
  Mat6 const hinges = basis(pose_.angles);
  return max<3>([&](auto k) { return dynamics_.free[3 + k] ? abs(hinges[3 + k][freedom]) : 0; }) >
         1e-6;
}

void FreeBody::set_added_mass(Mat6 const& measured) {
  // Other bodies that were accelerated at the same time disturb the measurement. So the matrix is
  // made symmetric, and its off-diagonal entries are limited as those of a positive definite one
  // are.
  auto const size = [&](int k) { return measured[k][k] > 0 ? sqrt(measured[k][k]) : 0; };
  Mat6 const symmetric = mat<6>([&](int i, int j) {
    return clamp((measured[i][j] + measured[j][i]) / 2, -size(i) * size(j), size(i) * size(j));
  });
  added_mass_ = turned(symmetric, transpose(pose_.axes));
}

/// Returns the matrix whose row k is the velocity and the angular velocity that result from a unit
/// rate of degree of freedom k, when the body has these angles.
Mat6 FreeBody::basis(Vec3 const& angles) const {
  Mat3 hinges = identity3;
  for (int k = 0; k < 2 && !tumbles_; ++k) {
    for (int axis = k + 1; axis < 3; ++axis) hinges[k] = turned(hinges[k], axis, angles[axis]);
  }
  return vec<6>(
      [&](auto k) { return k < 3 ? joined(identity3[k % 3], {}) : joined({}, hinges[k % 3]); });
}

/// Returns the body's mass matrix when it has these axes. Row k is the force, and the moment about
/// the body's origin, that a unit acceleration in degree of freedom k requires.
Mat6 FreeBody::own_mass(Mat3 const& axes) const {
  Vec3 const centre = dot(centre_of_mass_, axes);
  return vec<6>([&](auto k) {
    Vec3 const& unit = identity3[k % 3];
    Vec3 const force = mass_ * (k < 3 ? unit : cross(unit, centre));
    Vec3 const moment = k < 3 ? Vec3{} : dot(multiply(inertia_, multiply(axes, unit)), axes);
    return joined(force, moment + cross(centre, force));
  });
}

/// Returns the planned pose after the fraction `share` of the step. Only its position, angles and
/// axes are set.
Pose FreeBody::planned_pose(double share) const {
  Vec6 const now = joined(pose_.position, pose_.angles);
  Vec6 const prescribed = joined(prescribed_.position, prescribed_.rotation);
  Vec6 const change =
      share * vec<6>([&](auto k) {
        return dynamics_.free[k] ? dt_ * (rates_[k] + next_rates_[k]) / 2 : prescribed[k] - now[k];
      });
  if (!tumbles_) return {along(now + change), about(now + change), axes_of(about(now + change))};
  Mat3 const axes = spun(pose_.axes, about(change));
  return {along(now + change), angles_of(axes, pose_.angles), axes};
}

void FreeBody::plan(double t, Vec6 const& load) {
  next_time_ = t;
  dt_ = t - time_;
  prescribed_ = body_.motion_after(pose_, time_, t);
  Vec6 const given = joined(prescribed_.velocity, prescribed_.rotation_rate);
  Vec6 const velocity = joined(pose_.velocity, pose_.spin);
  Vec6 const stretch = joined(pose_.position, pose_.angles) - start_;
  next_rates_ = vec<6>([&](auto k) { return dynamics_.free[k] ? rates_[k] : given[k]; });
  // The mass matrix and the forces are evaluated at the middle of the step. The pose there depends
  // on the new rates of rotation, so a body that can rotate takes three passes.
  for (int pass = dynamics_.turns() ? 3 : 1; pass > 0; --pass) {
    Pose const middle = planned_pose(0.5);
    basis_ = basis(2 * middle.angles - pose_.angles);
    Vec3 const spin = (pose_.spin + about(planned_velocity())) / 2;
    Vec3 const centre = middle.to_domain(centre_of_mass_);
    Vec3 const pull = mass_ * (gravity_ - cross(spin, cross(spin, centre)));
    Vec3 const buoyancy = -displaced_ * gravity_;
    Vec3 const momentum = middle.to_domain(multiply(inertia_, middle.to_body(spin)));
    Mat6 const added = margin * excess_ * turned(added_mass_, middle.axes);
    Mat6 const mass = own_mass(middle.axes) + added;
    Vec6 const force =
        load + multiply(added, joined(pose_.acceleration, pose_.spin_rate)) +
        joined(pull + buoyancy, cross(centre, pull) + cross(middle.to_domain(centroid_), buoyancy) -
                                    cross(spin, momentum));

    Mat6 directions = basis(middle.angles);
    Mat6 system = multiply(directions, multiply(mass, transpose(basis_)));
    Vec6 known = multiply(directions, multiply(mass, velocity) + dt_ * force);
    for (int k = 0; k < 6; ++k) {
      double const spring = dt_ * dynamics_.stiffness[k];
      double const damper = dt_ * dynamics_.damping[k];
      // Springs and dampers follow the trapezoidal rule. If a damper is so strong that this rule
      // would overshoot, more of its force is taken at the end of the step.
      double const late = max(damper / 2, damper - system[k][k]);
      system[k][k] += spring * dt_ / 4 + late;
      known[k] -= spring * (stretch[k] + dt_ * rates_[k] / 4) + (damper - late) * rates_[k];
      if (dynamics_.free[k]) continue;
      // A prescribed rate has an equation of its own. It must be the pivot of its column in any
      // units, or the rate would be found from a coupling that is mere round-off.
      double const dominant = 0x1p300;
      system[k] = directions[k] = {};
      system[k][k] = dominant;
      known[k] = dominant * given[k];
    }
    next_rates_ = solve(system, known);
    if (pass == 1) mobility_ = solve(system, directions);
  }
}

void FreeBody::accelerate() {
  Vec6 const acceleration = (planned_velocity() - joined(pose_.velocity, pose_.spin)) / dt_;
  watch_for_ringing(acceleration - joined(pose_.acceleration, pose_.spin_rate));
  pose_.acceleration = along(acceleration);
  pose_.spin_rate = about(acceleration);
}

void FreeBody::move() {
  Pose const end = planned_pose(1);
  basis_ = basis(end.angles);
  accelerate();
  Vec6 const velocity = planned_velocity();
  pose_ = {end.position,    end.angles,         end.axes,       along(velocity),
           about(velocity), pose_.acceleration, pose_.spin_rate};
  rates_ = next_rates_;
  time_ = next_time_;
}

/// Raises the assumed added mass while the acceleration keeps swinging back and forth, and
/// otherwise lets it sink back. This is needed because the true added mass grows near a wall. Once
/// it is twice the assumed one, a light body's acceleration swings more widely with each step.
void FreeBody::watch_for_ringing(Vec6 const& change) {
  Vec6 const weighted = multiply(turned(added_mass_, pose_.axes), last_change_);
  bool const swings = -dot(change, weighted) > 0.95 * dot(last_change_, weighted);
  // Where its weight presses a body against a wall, the film between them makes the swings uneven.
  double const jolt = norm(along(change));
  bool const rattles =
      norm(gravity_) > 0 && jolt > max(norm(pose_.velocity) / dt_, 5e-4 * norm(gravity_));
  swings_ = swings || rattles ? swings_ + int{swings} : 0;
  last_change_ = change;
  excess_ = swings && swings_ >= 4 ? min(1.5 * excess_, 1000.0) : max(0.998 * excess_, 1.0);
}

}  // namespace nuphar::detail
