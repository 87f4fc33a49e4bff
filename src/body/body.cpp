#include "nuphar/body/body.hpp"

#include <algorithm>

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

/// Whether a formula's shape has ended a period from the middle of the domain. One that has not is
/// a wall or a pipe, and the images of its endless solid would fill the domain.
bool ends_along(int axis, Formula const& distance, Solid const& solid, Grid<3> const& grid) {
  Region<3> const samples = Region<3>{filled<3>(-8), filled<3>(9)}.along(axis, 0, 2);
  for (int n = 0; n < samples.size(); ++n) {
    Index<3> const K = samples.cell(n);
    Vec3 const offset =
        vec<3>([&](auto j) { return grid.extent()[j] * (j == axis ? 2 * K[j] - 1 : K[j] / 16.0); });
    if (!(distance(solid.pose.to_body(solid.anchor + offset)) > 0)) return false;
  }
  return true;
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
  bool const formula = shape.kind == Shape::Kind::formula;
  bool const turns =
      shape.kind != Shape::Kind::sphere && !std::ranges::all_of(rotation, &Formula::is_zero);
  // A formula may put its shape anywhere in the domain.
  if (formula) result.anchor = grid.middle() - result.pose.position;
  for (int j = 0; j < 3; ++j) {
    result.overhangs[j] =
        grid.periodic[j] && (formula ? ends_along(j, distance, result, grid) : turns);
  }
  return result;
}

}  // namespace nuphar::detail
