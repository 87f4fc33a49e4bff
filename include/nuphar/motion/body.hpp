#pragma once

#include <string>

#include "nuphar/motion/pose.hpp"
#include "nuphar/shape/shape.hpp"

namespace nuphar::detail {

/// A value for each of a body's freedoms: along x, y and z, then about them.
using Vec6 = Vec<double, 6>;

inline Vec6 joined(Vec3 const& along, Vec3 const& about) {
  return vec<6>([&](auto k) { return (k < 3 ? along : about)[k % 3]; });
}
inline Vec3 along(Vec6 const& v) { return {v[0], v[1], v[2]}; }
inline Vec3 about(Vec6 const& v) { return {v[3], v[4], v[5]}; }

/// How the flow and other forces move a body. What is not given comes from its shape.
struct Dynamics {
  Vec<bool, 6> free{};
  std::optional<double> density;
  std::optional<double> mass;
  std::optional<Mat3> inertia;  ///< About the centre of mass, in the body's axes.
  std::optional<Vec3> centre_of_mass;
  Vec6 stiffness{};
  Vec6 damping{};
  Vec6 velocity{};  ///< At the start.

  bool travels() const { return free[0] || free[1] || free[2]; }
  bool turns() const { return free[3] || free[4] || free[5]; }
};

struct Body {
  std::string name;
  std::string key;  ///< Of its table in the case, as in "body.0". Copies share it.
  std::shared_ptr<Shape const> shape;
  bool invert = false;  ///< The fluid is inside the shape.
  Formula3 position;    ///< Of t.
  Formula3 rotation;    ///< Of t.
  Vec3 offset{};        ///< These two are a copy's own.
  double scale = 1;
  std::optional<Dynamics> dynamics;
  /// The host's copies of a program's closures, without derivatives. They replace the formulas.
  std::function<double(Vec3 const&)> custom_distance;
  std::function<Motion<double>(double)> custom_motion;

  /// Whether its position or its rotation is prescribed to change.
  bool is_driven() const { return custom_motion || position.uses(Op::t) || rotation.uses(Op::t); }
  bool moves() const { return is_driven() || dynamics || shape->deforms(); }

  /// The prescribed motion, and the pose from it with the mean accelerations since `since`.
  Motion<double> motion(double t) const;
  Pose pose(double t, double since) const;
  Pose pose(double t) const { return pose(t, t); }
};

}  // namespace nuphar::detail
