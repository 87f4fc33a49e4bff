#pragma once

#include "nuphar/shape/rotation.hpp"

namespace nuphar {

/// The position and orientation of a rigid body at one time, and their rates of change. In 2D, only
/// the z component of a rotation is used.
template <class T>
struct Motion {
  Vec<T, 3> position{};
  Vec<T, 3> velocity{};
  Vec<T, 3> rotation{};       ///< Angles in radians about the fixed x, y and z axes, in that order.
  Vec<T, 3> rotation_rate{};  ///< The time derivatives of those angles.
};

namespace detail {

/// The position, orientation, velocity and acceleration of a rigid body at one time. All vectors
/// are in the domain's axes. G is double or a Dual of doubles.
template <class G>
struct PoseOf {
  using Vector = Vec<G, 3>;

  Vector position{};
  Vector angles{};        ///< They have the meaning of `Motion::rotation`.
  Vec<Vector, 3> axes{};  ///< The unit vectors along the body's own three axes.
  Vector velocity{};
  Vector spin{};          ///< The angular velocity.
  Vector acceleration{};  ///< The acceleration of the origin, averaged over a step.
  Vector spin_rate{};     ///< The angular acceleration, averaged over a step.

  /// Converts a vector from the domain's axes to the body's.
  NUPHAR_INLINE Vector to_body(Vector const& v) const {
    return vec<3>([&](auto j) { return dot(axes[j], v); });
  }

  /// Converts a vector from the body's axes to the domain's.
  NUPHAR_INLINE Vector to_domain(Vector const& v) const { return dot(v, axes); }

  /// Returns the velocity of the body's point that lies at the offset `arm` from its origin.
  NUPHAR_INLINE Vector velocity_at(Vector const& arm) const { return velocity + cross(spin, arm); }

  /// Returns the acceleration of the body's point that lies at the offset `arm` from its origin.
  NUPHAR_INLINE Vector acceleration_at(Vector const& arm) const {
    return acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm));
  }

  void serialize(auto& record) {
    record(position, angles, axes, velocity, spin, acceleration, spin_rate);
  }
};

using Pose = PoseOf<double>;

/// Returns the pose at time t of a body whose Motion is given by the function motion(t). The
/// accelerations are the means between the times `since` and t, and are zero if the two are equal.
template <class G, class Path>
PoseOf<G> pose_at(Path const& motion, double t, double since) {
  Motion<G> const m = motion(t);
  PoseOf<G> now{m.position, m.rotation, axes_of(m.rotation), m.velocity};
  for (int axis = 0; axis < 3; ++axis) {
    now.spin = turned(now.spin, axis, m.rotation[axis]);
    now.spin[axis] += m.rotation_rate[axis];
  }
  if (since != t) {
    PoseOf<G> const before = pose_at<G>(motion, since, since);
    now.acceleration = (now.velocity - before.velocity) / (t - since);
    now.spin_rate = (now.spin - before.spin) / (t - since);
  }
  return now;
}

/// Returns a Motion in which each vector v of `m` is replaced by change(v).
template <class G, class T, class Change>
Motion<G> changed(Motion<T> const& m, Change const& change) {
  return {change(m.position), change(m.velocity), change(m.rotation), change(m.rotation_rate)};
}

}  // namespace detail
}  // namespace nuphar
