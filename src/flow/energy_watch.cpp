#include "nuphar/flow/energy_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nuphar/flow/failures.hpp"

namespace nuphar::detail {
namespace {

/// Gives the factor by which a stream through the largest side speeds up in the narrowest passage.
/// That is the smallest side, or between bodies a gap of four cells.
double narrowing(Setup const& setup) {
  Index<3> const size = lattice_of(setup.grid, setup.dimensions, setup.finest_level()).size;
  auto const [fewest, most] = std::minmax_element(size.values, size.values + setup.dimensions);
  double const largest_side = product<3>([&](auto j) { return 1.0 * size[j]; }) / *fewest;
  return max(1.0 * *most / *fewest, setup.bodies.empty() ? 1 : largest_side / 4);
}

}  // namespace

EnergyWatch::EnergyWatch(Setup const& setup, Survey const& survey, bool has_sources)
    : setup_(setup),
      survey_(survey),
      narrowing_(narrowing(setup)),
      // The survey may have missed an acceleration that acts on only a few cells.
      knows_forces_(!has_sources && !setup.acceleration.uses_place() && setup.ports.empty() &&
                    std::ranges::none_of(
                        setup.sides, [](Side const& side) { return side.pressure.has_value(); })),
      // It may also have missed a sudden change of shape.
      expects_jumps_(std::ranges::any_of(setup.bodies,
                                         [](Body const& body) { return body.shape->deforms(); })) {}

void EnergyWatch::look_closer(double begin, double end) {
  double speed = 0;
  double acceleration = 0;
  for (double const t : Timing{.start = begin, .end = end}.samples(4)) {
    for (Side const& side : setup_.sides) {
      for (Vec3 const& x : setup_.sample_points(32, side))
        speed = max(speed, norm(side.velocity(x, t)));
    }
    for (std::size_t n = 0; n < setup_.bodies.size(); ++n) {
      Pose const pose = setup_.bodies[n].pose(t);
      speed = max(speed, norm(pose.velocity) + norm(pose.spin) * survey_.bodies[n].reach);
    }
    acceleration = max(acceleration, norm(setup_.acceleration({}, t)));
  }
  driven_ = max(driven_, narrowing_ * speed);
  gained_ += (end - begin) * acceleration;
}

void EnergyWatch::allow(Diagnostics const& now) {
  gained_ = max(gained_, std::sqrt(2 * max(now.kinetic_energy, 0.0)));
}

void EnergyWatch::check(Diagnostics const& now, double begin, double end) {
  double const speed = std::sqrt(2 * max(now.kinetic_energy, 0.0));
  driven_ = max(driven_, narrowing_ * (survey_.side_speed + survey_.body_speed));
  gained_ += (end - begin) * (survey_.acceleration + narrowing_ * survey_.fall + now.buoyancy);
  // A jump is the start of a run, or a change that a program made between two steps.
  double const before = std::exchange(last_speed_, speed);
  if (before == 0 || (expects_jumps_ && speed > 2 * before)) gained_ = max(gained_, speed);
  auto const has_run_away = [&] { return knows_forces_ && speed > 4 * (driven_ + gained_); };
  if (has_run_away()) look_closer(begin, end);
  if (!has_run_away()) return;
  throw Unplaced(fmt::format(
      "the solution blew up: its kinetic energy is {:.3g} times what the sides, the bodies and the "
      "forces can have supplied. Lower time.cfl or time.step, and use numerics.convection = "
      "\"quick\" unless the grid resolves the flow.",
      square(speed / (driven_ + gained_))));
}

}  // namespace nuphar::detail
