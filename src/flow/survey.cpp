#include "nuphar/flow/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/error.hpp"
#include "nuphar/flow/continuity.hpp"

namespace nuphar::detail {
namespace {

/// In order: the start, times that no period will fit, and the end.
std::vector<double> sample_times(Timing const& time, int count) {
  std::vector<double> times{time.start};
  for (int k = 0; k < count; ++k) {
    double const share = (k + std::fmod((k + 1) * 0.6180339887498949, 1.0)) / count;
    times.push_back(std::lerp(time.start, time.end, share));
  }
  times.push_back(time.end);
  return times;
}

/// The sum of the sizes of the components, which is what a step has to allow for.
double taxicab(Vec3 const& v) { return abs(v[0]) + abs(v[1]) + abs(v[2]); }

Vec3 finite(Setup const& setup, std::string const& key, Formula3 const& f, Vec3 const& x,
            double t) {
  Vec3 const value = f(x, t);
  if (std::isfinite(norm(value))) return value;
  std::string const place =
      fmt::format(" at ({:g})", fmt::join(x.values, x.values + setup.dimensions, ", "));
  throw KeyError(key, fmt::format("this is not finite{}{}. Guard divisions, roots and logarithms "
                                  "with if, max or abs.",
                                  f.uses_place() ? place : "",
                                  f.uses(Op::t) ? fmt::format(" when t = {:g}", t) : ""));
}

/// Calls visit(most, t) for up to `most` points along each axis, at times all through the run: many
/// points at some times, to find a nozzle, and some at many, to find a pulse.
void each_sampling(Setup const& setup, Formula3 const& f, int axes, auto const& visit) {
  int const many = f.uses_place() ? std::array{2048, 128, 32}[axes - 1] : 1;
  if (!f.uses(Op::t)) return visit(many, setup.time.start);
  for (double const t : sample_times(setup.time, 16)) visit(many, t);
  for (double const t : sample_times(setup.time, 4096)) visit(min(many, 3), t);
}

void survey_sides(Setup const& setup, Census const& census, Survey& result) {
  Vec3 total{};
  double area = 0;
  for (Side const& side : setup.sides) {
    std::string const key = "boundary." + side.name();
    double peak_time = setup.time.start;
    double peak = 0;
    auto const each_opening = [&](int most, double t, auto const& visit) {
      auto const points = setup.sample_points(most, side);
      double const patch =
          1 / (setup.grid.extent()[side.axis] * static_cast<double>(points.size()));
      for (Vec3 const& x : points) {
        bool const open = most == 1 || census.is_fluid(cell_at(setup.grid, x));
        if (open) visit(finite(setup, key, side.velocity, x, t), patch);
      }
    };
    each_sampling(setup, side.velocity, setup.dimensions - 1, [&](int most, double t) {
      each_opening(most, t, [&](Vec3 const& velocity, double /*patch*/) {
        result.side_speed = max(result.side_speed, taxicab(velocity));
        if (norm(velocity) > peak) peak_time = t;
        peak = max(peak, norm(velocity));
      });
    });
    if (side.kind == SideKind::wall) result.wall_speed = max(result.wall_speed, peak);
    if (side.kind != SideKind::inflow) continue;
    each_opening(setup.dimensions == 2 ? 4096 : 256, peak_time,
                 [&](Vec3 const& velocity, double patch) {
                   total = total + patch * velocity;
                   result.inflow_speed += patch * norm(velocity);
                   area += patch;
                 });
  }
  if (area == 0) return;
  result.inflow = 1 / area * total;
  result.inflow_speed /= area;
}

/// The largest speed of a body's walls, which lie within `reach` of its origin.
double peak_speed(Setup const& setup, std::size_t n, double reach) {
  Body const& body = setup.bodies[n];
  Vec3 const period = setup.grid.extent();
  double peak = 0;
  auto const travel = [&](double from, double to) {
    Pose const a = body.pose(from);
    Pose const b = body.pose(to);
    peak = std::max({peak, norm(a.velocity), norm(a.spin) * reach});
    Vec3 const shift = vec<3>([&](auto j) {
      double const gap = b.position[j] - a.position[j];
      return setup.grid.periodic[j] ? std::remainder(gap, period[j]) : gap;
    });
    return max(norm(shift), reach * max(norm(b.axes[0] - a.axes[0]), norm(b.axes[1] - a.axes[1])));
  };
  auto const times = sample_times(setup.time, 1024);
  for (std::size_t k = 1; k < times.size(); ++k) {
    // A move that the speeds so far cannot explain is narrowed down, to its speed or to a jump.
    double from = times[k - 1];
    double to = times[k];
    for (int halvings = 0;; ++halvings) {
      double const distance = travel(from, to);
      if (!(distance > 2 * peak * (to - from) + setup.grid.spacing / 2)) break;
      if (halvings == 60) {
        throw KeyError(fmt::format("body.{}", n),
                       fmt::format("this body jumps at t = {:g}, and would push no fluid. Make its "
                                   "position and rotation continuous.",
                                   to));
      }
      double const middle = (from + to) / 2;
      (travel(from, middle) > travel(middle, to) ? to : from) = middle;
    }
  }
  return peak;
}

}  // namespace

Survey survey(Setup const& setup) {
  double const start = setup.time.start;
  for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
    for (double const t : sample_times(setup.time, 16)) {
      finite(setup, fmt::format("body.{}.position", n), setup.bodies[n].position, {}, t);
      finite(setup, fmt::format("body.{}.rotation", n), setup.bodies[n].rotation, {}, t);
    }
  }
  Census census(setup.grid, setup.dimensions, setup.bodies, start);
  Survey result{.bodies = census.sizes(), .band_tiles = census.band_tiles()};
  survey_sides(setup, census, result);
  std::string const key = "fluid.acceleration";
  each_sampling(setup, setup.acceleration, setup.dimensions, [&](int most, double t) {
    for (Vec3 const& x : setup.sample_points(min(most, 128))) {
      if (most > 1 && !census.is_fluid(cell_at(setup.grid, x))) continue;
      result.acceleration =
          max(result.acceleration, taxicab(finite(setup, key, setup.acceleration, x, t)));
    }
  });
  for (Vec3 const& x : setup.sample_points(32)) {
    if (!census.is_fluid(cell_at(setup.grid, x))) continue;
    Vec3 const velocity = finite(setup, "initial.velocity", setup.initial_velocity, x, start);
    result.initial_speed = max(result.initial_speed, norm(velocity));
  }
  for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
    if (!setup.bodies[n].moves()) continue;
    result.body_speed = max(result.body_speed, peak_speed(setup, n, result.bodies[n].reach));
  }
  check_continuity(setup, census);
  return result;
}

}  // namespace nuphar::detail
