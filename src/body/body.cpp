#include "nuphar/body/body.hpp"

namespace nuphar::detail {
namespace {

struct Track {
  Vec3 value;
  Vec3 rate;
};

Track track(Formula3 const& formulas, double t) {
  using Timed = Dual<double, 1>;
  Track result{};
  for (int j = 0; j < 3; ++j) {
    Timed const f = formulas[j].program()(filled<3>(Timed(0)), Timed::variable(t, 0));
    result.value[j] = f.value;
    result.rate[j] = f.slope[0];
  }
  return result;
}

/// v turned about one of the domain's axes.
Vec3 turned(Vec3 v, int axis, double angle) {
  int const i = (axis + 1) % 3;
  int const j = (axis + 2) % 3;
  double const old = v[i];
  v[i] = cos(angle) * old - sin(angle) * v[j];
  v[j] = sin(angle) * old + cos(angle) * v[j];
  return v;
}

}  // namespace

Pose Body::pose(double t, double since) const {
  Track const place = track(position, t);
  Track const turn = track(rotation, t);
  Pose now{.position = place.value, .angles = turn.value, .velocity = place.rate};
  for (int j = 0; j < 3; ++j) now.axes[j][j] = 1;
  for (int axis = 0; axis < 3; ++axis) {
    for (Vec3& own : now.axes.values) own = turned(own, axis, turn.value[axis]);
    now.spin = turned(now.spin, axis, turn.value[axis]);
    now.spin[axis] += turn.rate[axis];
  }
  if (since != t) {
    Pose const before = pose(since);
    now.acceleration = 1 / (t - since) * (now.velocity - before.velocity);
    now.spin_rate = 1 / (t - since) * (now.spin - before.spin);
  }
  return now;
}

Solid Body::solid(Grid<3> const& grid, Program const& program, double t) const {
  Solid result{.shape = shape, .invert = invert, .pose = pose(t)};
  result.shape.formula = program;
  if (shape.kind == Shape::Kind::formula) result.anchor = grid.middle() - result.pose.position;
  return result;
}

}  // namespace nuphar::detail
