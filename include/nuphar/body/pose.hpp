#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// Where a rigid body is at one time, and how it moves.
struct Pose {
  Vec3 position{};
  Vec3 angles{};        ///< About the fixed x, then y, then z.
  Vec<Vec3, 3> axes{};  ///< The body's own.
  Vec3 velocity{};
  Vec3 spin{};          ///< The angular velocity.
  Vec3 acceleration{};  ///< This and the next are means over a step.
  Vec3 spin_rate{};

  NUPHAR_INLINE Vec3 to_body(Vec3 const& v) const {
    return vec<3>([&](auto j) { return dot(axes[j], v); });
  }

  NUPHAR_INLINE Vec3 to_domain(Vec3 const& v) const {
    return sum<3>([&](auto j) { return v[j] * axes[j]; });
  }

  /// Of the point at `arm` from the body's origin.
  NUPHAR_INLINE Vec3 velocity_at(Vec3 const& arm) const { return velocity + cross(spin, arm); }

  NUPHAR_INLINE Vec3 acceleration_at(Vec3 const& arm) const {
    return acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm));
  }
};

}  // namespace nuphar::detail
