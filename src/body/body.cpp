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

/// Whether a formula's shape has ended a period from the middle of the domain. One that has not is
/// a wall or a pipe, and the images of its endless solid would fill the domain.
bool ends_along(int axis, Body const& body, Solid const& solid, Grid<3> const& grid) {
  Region<3> const samples = Region<3>{filled<3>(-8), filled<3>(9)}.along(axis, 0, 2);
  for (int n = 0; n < samples.size(); ++n) {
    Index<3> const K = samples.cell(n);
    Vec3 const offset =
        vec<3>([&](auto j) { return grid.extent()[j] * (j == axis ? 2 * K[j] - 1 : K[j] / 16.0); });
    Vec3 const x = solid.pose.to_body(solid.anchor + offset);
    if (!((body.custom_distance ? body.custom_distance(x) : body.distance(x)) > 0)) return false;
  }
  return true;
}

}  // namespace

Motion<double> Body::motion(double t) const {
  if (custom_motion) return custom_motion(t);
  Track const place = track(position, t);
  Track const turn = track(rotation, t);
  return {place.value, place.rate, turn.value, turn.rate};
}

Pose Body::pose(double t, double since) const {
  return pose_at<double>([this](double when) { return motion(when); }, t, since);
}

Solid Body::solid(Grid<3> const& grid, Program const& program, double t) const {
  Solid result{.shape = shape, .invert = invert, .pose = pose(t)};
  result.shape.formula = program;
  bool const formula = shape.is_free_form();
  bool const turns = shape.kind != Shape::Kind::sphere &&
                     (custom_motion || !std::ranges::all_of(rotation, &Formula::is_zero));
  // A formula may put its shape anywhere in the domain.
  if (formula) result.anchor = grid.middle() - result.pose.position;
  for (int j = 0; j < 3; ++j) {
    result.overhangs[j] =
        grid.periodic[j] && (formula ? ends_along(j, *this, result, grid) : turns);
  }
  return result;
}

}  // namespace nuphar::detail
