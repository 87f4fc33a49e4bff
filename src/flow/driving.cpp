#include "nuphar/flow/driving.hpp"

#include <functional>
#include <utility>

namespace nuphar::detail {
namespace {

using Drive = std::function<Vec3(double)>;

/// Lists what changes with time in a case, each at a few places.
class Drives {
 public:
  explicit Drives(Setup const& setup) : inside_(setup.sample_points(4)) {
    add(setup.acceleration, inside_);
    for (Side const& side : setup.sides) {
      add(side.velocity, setup.sample_points(4, side));
      add({{side.pressure.value_or(0)}}, setup.sample_points(4, side));
    }
    for (Port const& port : setup.ports) {
      add({{port.flow_rate.value_or(port.pressure)}}, {port.at});
      for (auto const& entry : port.scalars) add({{entry.second}}, {port.at});
    }
    for (CarriedScalar const& scalar : setup.scalars) {
      add({{scalar.source}}, inside_);
      for (auto const& [side, value] : scalar.on_sides)
        add({{value}}, setup.sample_points(4, setup.sides[side]));
      for (auto const& [body, value] : scalar.on_bodies)
        add({{value}}, {setup.bodies[body].pose(setup.time.start).position});
      for (auto const& [side, flux] : scalar.heated_sides)
        add({{flux}}, setup.sample_points(4, setup.sides[side]));
      for (auto const& [body, heating] : scalar.heated_bodies)
        add({{heating.rate}}, {setup.bodies[body].pose(setup.time.start).position});
    }
    for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
      Body const& body = setup.bodies[n];
      if (n > 0 && body.key == setup.bodies[n - 1].key && !body.custom_motion) continue;
      add_maps(*body.shape);
      if (!body.is_driven()) continue;
      all.emplace_back([&body](double t) { return body.pose(t).velocity; });
      all.emplace_back([&body](double t) { return body.pose(t).spin; });
    }
  }

  std::vector<Drive> all;

 private:
  void add(Formula3 const& formula, std::vector<Vec3> const& places) {
    if (!formula.uses(Op::t)) return;
    for (Vec3 const& x : places) {
      all.emplace_back([formula, x](double t) { return formula(x, t); });
      if (!formula.uses_place()) return;
    }
  }

  void add_maps(Shape const& shape) {
    for (Placement const& placement : shape.placements) {
      if (placement.map) add(*placement.map, inside_);
    }
    for (Shape const& part : shape.parts) add_maps(part);
  }

  std::vector<Vec3> inside_;
};

}  // namespace

double swings_of_driving(Setup const& setup) {
  auto const times = setup.time.samples(4096);
  double most = 0;
  for (Drives const drives(setup); Drive const& drive : drives.all) {
    Box range;
    double path = 0;
    Vec3 last = drive(times[0]);
    for (double const t : times) {
      Vec3 const value = drive(t);
      range.add(value);
      path += norm(value - std::exchange(last, value));
    }
    if (path > 0) most = max(most, 2 * path / norm(range.extent()));
  }
  return most / (setup.time.end - setup.time.start);
}

bool driving_will_change(Setup const& setup, double since, double now, double tolerance) {
  auto const past = Timing{.start = since, .end = now}.samples(1024);
  // The end may be very far off, so the near future gets samples of its own.
  auto future = Timing{.start = now, .end = setup.time.end}.samples(1024);
  double const soon = min(now + 16 * (now - since), setup.time.end);
  for (double const t : Timing{.start = now, .end = soon}.samples(1024)) future.push_back(t);
  Drives const drives(setup);
  return std::ranges::any_of(drives.all, [&](Drive const& drive) {
    Box seen;
    for (double const t : past) seen.add(drive(t));
    double const size = max(max(norm(seen.low), norm(seen.high)), norm(drive(setup.time.start)));
    return std::ranges::any_of(
        future, [&](double t) { return seen.gap_squared(drive(t)) > square(tolerance * size); });
  });
}

}  // namespace nuphar::detail
