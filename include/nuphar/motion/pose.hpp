#pragma once

#include "nuphar/shape/rotation.hpp"

namespace nuphar {

/// Where a rigid body is at one time, and how fast that changes. In 2D only z of a rotation counts.
template <class T>
struct Motion {
  Vec<T, 3> position{};
  Vec<T, 3> velocity{};
  Vec<T, 3> rotation{};  ///< About the fixed x, then y, then z.
  Vec<T, 3> rotation_rate{};
};

namespace detail {

/// A motion as vectors in the domain. G is double, or a Dual of it.
template <class G>
struct PoseOf {
  using Vector = Vec<G, 3>;

  Vector position{};
  Vector angles{};
  Vec<Vector, 3> axes{};  ///< The body's own.
  Vector velocity{};
  Vector spin{};          ///< The angular velocity.
  Vector acceleration{};  ///< This and the next are means over a step.
  Vector spin_rate{};

  NUPHAR_INLINE Vector to_body(Vector const& v) const {
    return vec<3>([&](auto j) { return dot(axes[j], v); });
  }

  NUPHAR_INLINE Vector to_domain(Vector const& v) const { return dot(v, axes); }

  /// Of the point at `arm` from the body's origin.
  NUPHAR_INLINE Vector velocity_at(Vector const& arm) const { return velocity + cross(spin, arm); }

  NUPHAR_INLINE Vector acceleration_at(Vector const& arm) const {
    return acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm));
  }

  void serialize(auto& record) {
    record(position, angles, axes, velocity, spin, acceleration, spin_rate);
  }
};

using Pose = PoseOf<double>;

/// The pose at time t of a body with this motion(t), with its mean accelerations since `since`.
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

/// A motion with change(v) for each of its vectors.
template <class G, class T, class Change>
Motion<G> changed(Motion<T> const& m, Change const& change) {
  return {change(m.position), change(m.velocity), change(m.rotation), change(m.rotation_rate)};
}

}  // namespace detail
}  // namespace nuphar
