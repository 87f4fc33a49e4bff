#pragma once

#include <string>

#include "nuphar/motion/pose.hpp"
#include "nuphar/shape/shape.hpp"

namespace nuphar::detail {

/// A value for each of a rigid body's six degrees of freedom: translation along x, y and z, and
/// then rotation about them.
using Vec6 = Vec<double, 6>;

/// `joined` makes a Vec6 from its translational and its rotational part. `along` and `about` return
/// those parts.
inline Vec6 joined(Vec3 const& along, Vec3 const& about) {
  return vec<6>([&](auto k) { return (k < 3 ? along : about)[k % 3]; });
}
inline Vec3 along(Vec6 const& v) { return {v[0], v[1], v[2]}; }
inline Vec3 about(Vec6 const& v) { return {v[3], v[4], v[5]}; }

/// The mechanical properties of a free body, which moves under the forces on it. A mass, an inertia
/// or a centre of mass that is not given is computed from the body's shape.
struct Dynamics {
  Vec<bool, 6> free{};  ///< Which degrees of freedom are free. The others move as prescribed.
  std::optional<double> density;
  std::optional<double> mass;
  std::optional<Mat3> inertia;  ///< It is taken about the centre of mass, in the body's axes.
  std::optional<Vec3> centre_of_mass;
  Vec6 stiffness{};  ///< The spring constant of each degree of freedom.
  Vec6 damping{};    ///< The damping coefficient of each degree of freedom.
  Vec6 velocity{};   ///< The initial velocity, which is added to the prescribed one.

  /// Returns whether the body is free to translate along any axis.
  bool travels() const { return free[0] || free[1] || free[2]; }
  /// Returns whether the body is free to rotate about any axis.
  bool turns() const { return free[3] || free[4] || free[5]; }
};

/// A body as the case describes it: its shape, its prescribed motion and, if it is free, its
/// dynamics.
struct Body {
  std::string name;
  std::string key;  ///< The key of its table in the case, such as "body.0". Copies share it.
  std::shared_ptr<Shape const> shape;
  bool invert = false;   ///< If true, the fluid is inside the shape and the solid outside.
  double roughness = 0;  ///< The sand-grain height of its walls.
  Formula3 position;     ///< The position of the body's origin, as formulas of t.
  Formula3 rotation;     ///< Its angles about x, y and z, as formulas of t.
  /// Where these two are given, as formulas of t, `position` and `rotation` hold only at the start.
  std::optional<Formula3> velocity;
  std::optional<Formula3> spin;  ///< The angular velocity, in the domain's axes.
  Vec3 offset{};                 ///< A shift that is added to the position. Each copy has its own.
  double scale = 1;              ///< A factor on the size of the shape. Each copy has its own.
  std::optional<Dynamics> dynamics;  ///< It is present only for a free body.
  /// These are the closures that a user's program gave to `with_shape` and `with_motion`, as the
  /// host calls them, without derivatives. Where they are set, they replace the shape and the
  /// formulas.
  std::function<double(Vec3 const&)> custom_distance;
  std::function<Motion<double>(double)> custom_motion;

  /// Returns whether the prescribed position or rotation changes with time.
  bool is_driven() const {
    return custom_motion || velocity || spin || position.uses(Op::t) || rotation.uses(Op::t);
  }
  /// Returns whether the formulas of the prescribed motion change a degree of freedom.
  bool drives(int freedom) const;
  /// Returns whether any of those formulas holds this variable.
  bool mentions(Op variable) const {
    return position.mentions(variable) || rotation.mentions(variable) ||
           (velocity && velocity->mentions(variable)) || (spin && spin->mentions(variable));
  }
  /// Returns whether the body's walls move for any reason: it is driven, it is free, or it deforms.
  bool moves() const { return is_driven() || dynamics || shape->deforms(); }

  /// Returns the prescribed motion at time t. It has the rates that `velocity` and `spin` give, but
  /// not their integrals. With `spin`, its rates of rotation are the angular velocity.
  Motion<double> motion(double t) const;
  /// Returns the prescribed pose at time t. Its accelerations are the means between the times
  /// `since` and t, and are zero if the two are equal.
  Pose pose(double t, double since) const;
  Pose pose(double t) const { return pose(t, t); }

  /// These do the same for a body that had the pose `before` at the time `since`, and integrate
  /// `velocity` and `spin` from there.
  Motion<double> motion_after(Pose const& before, double since, double t) const;
  Pose pose_after(Pose const& before, double since, double t) const;
};

/// Returns the axes rotated about the vector `turn`, by an angle equal to its length.
Mat3 spun(Mat3 const& axes, Vec3 const& turn);

/// Returns the rotation angles that give these axes. Many sets of angles do, and it picks the one
/// closest to `near`, so that the angles change continuously in time.
Vec3 angles_of(Mat3 const& axes, Vec3 const& near);

}  // namespace nuphar::detail
