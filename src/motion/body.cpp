#include "nuphar/motion/body.hpp"

namespace nuphar::detail {
namespace {

/// The values of three formulas of time, and their time derivatives.
struct Track {
  Vec3 value;
  Vec3 rate;
};

/// Evaluates the formulas at time t. Dual numbers give the derivatives exactly.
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

}  // namespace

Motion<double> Body::motion(double t) const {
  if (custom_motion) return custom_motion(t);
  Track const place = track(position, t);
  Track const turn = track(rotation, t);
  return {place.value + offset, place.rate, turn.value, turn.rate};
}

Pose Body::pose(double t, double since) const {
  return pose_at<double>([this](double when) { return motion(when); }, t, since);
}

}  // namespace nuphar::detail
