#pragma once

#include <string>

#include "nuphar/body/scene.hpp"
#include "nuphar/expr/formula.hpp"

namespace nuphar::detail {

/// A rigid body with a prescribed motion.
struct Body {
  std::string name;
  Shape shape;
  Formula distance;     ///< Of a Shape::Kind::formula.
  bool invert = false;  ///< The fluid is inside the shape.
  Formula3 position;    ///< Of t.
  Formula3 rotation;    ///< Of t.
  /// The host's copies of a program's closures, without derivatives. They replace the formulas.
  std::function<double(Vec3 const&)> custom_distance;
  std::function<Motion<double>(double)> custom_motion;

  bool moves() const { return custom_motion || position.uses(Op::t) || rotation.uses(Op::t); }
  Motion<double> motion(double t) const;

  /// The pose at time t, with the mean accelerations since the time `since`.
  Pose pose(double t, double since) const;
  Pose pose(double t) const { return pose(t, t); }

  /// The body at time t as a scene on `grid` holds it, with `program` for its distance.
  Solid solid(Grid<3> const& grid, Program const& program, double t) const;
};

}  // namespace nuphar::detail
