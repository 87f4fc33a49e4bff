#include "nuphar/flow/body_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// Returns the largest speed of a body's walls, which lie within `reach` of its origin.
double peak_speed(Setup const& setup, Body const& body, double reach) {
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
  auto const times = setup.time.samples(1024);
  for (std::size_t k = 1; k < times.size(); ++k) {
    // If the body moves farther than the speeds so far can explain, the interval is bisected until
    // it shows either the missing speed or a jump.
    double from = times[k - 1];
    double to = times[k];
    for (int halvings = 0;; ++halvings) {
      double const distance = travel(from, to);
      if (!(distance > 2 * peak * (to - from) + setup.grid.spacing / 2)) break;
      if (halvings == 60) {
        throw KeyError(body.key,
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

/// Returns the largest speed at which a body deforms, sampled where its walls are at the start.
double peak_deformation_speed(Setup const& setup, SolidMask const& mask, int body,
                              BodySize const& size) {
  HostScene scene = mask.arrangement().scene(size.level);
  scene.only_body = body;
  Vec3 const origin = mask.arrangement().first_piece(body).position;
  auto const& outline = size.outline;
  auto const times = setup.time.samples(256);
  double peak = 0;
  for (std::size_t n = 0; n < outline.size(); n += outline.size() / 100 + 1) {
    Wall const wall = scene.nearest(origin + outline[n], infinity);
    HostScene later = scene;
    for (std::size_t k = 0; k < times.size() && wall.piece >= 0; ++k) {
      later.time = times[k];
      peak = max(peak, norm(later.deformation_velocity(wall)));
    }
  }
  return peak;
}

void require_constant_volume(Setup const& setup, Refinement const& refinement) {
  std::vector<Body> deforming;
  std::ranges::copy_if(setup.bodies, std::back_inserter(deforming),
                       [](Body const& body) { return body.shape->deforms(); });
  bool const closed = std::ranges::all_of(setup.sides, [](Side const& side) {
    return !side.kind.open && side.velocity.is_zero(side.axis);
  });
  if (deforming.empty() || !closed) return;
  double first = 0;
  for (double const t : setup.time.samples(4)) {
    std::vector<Pose> poses;
    poses.reserve(setup.bodies.size());
    for (Body const& body : setup.bodies) poses.push_back(body.pose(t));
    Patches const patches = refinement.patches(poses);
    SolidMask const mask(setup.grid, patches[0], deforming, t);
    double volume = 0;
    for (BodySize const& size : measure_bodies(patches, mask, deforming, t).sizes)
      volume += size.volume;
    if (t == setup.time.start) first = volume;
    if (abs(volume - first) <= 0.02 * first + pow(setup.finest_spacing(), setup.dimensions))
      continue;
    throw KeyError(
        deforming[0].key + ".map",
        fmt::format("the volume of the solid changes from {:.4g} to {:.4g} by t = {:.4g}, "
                    "and the fluid is shut in and cannot be compressed. Make a side an "
                    "\"outflow\", or keep the volume constant.",
                    first, volume, t));
  }
}

void survey_free_body(Setup const& setup, Body const& body, BodySize const& size, Survey& result) {
  if (size.volume == 0) {
    throw KeyError(
        body.key + ".dynamics",
        fmt::format("the free body \"{}\" covers no cell at the start. Check its position "
                    "and its size.",
                    body.name));
  }
  FreeBody const free(body, size, setup.surroundings(), setup.time.start);
  result.body_speed = std::max(
      {result.body_speed, norm(free.pose().velocity), norm(free.pose().spin) * size.reach});
  result.fall = max(result.fall, free.fall());
  result.spring_frequency = max(result.spring_frequency, free.frequency());
}

/// Whether a box holds all the walls of a body, which lies at this position.
bool holds_walls(Patch const& box, Box const& walls, Vec3 const& position) {
  Vec3 const off_centre = position + walls.middle() - box.grid.middle();
  return sum<3>([&](auto j) {
           double const period = box.lattice.extent()[j];
           double const offset =
               box.lattice.periodic[j] ? std::remainder(off_centre[j], period) : off_centre[j];
           double const room = (box.grid.extent()[j] - walls.extent()[j]) / 2;
           return int{(box.borders[j][0] && offset < -room) ||
                      (box.borders[j][1] && offset > room)};
         }) == 0;
}

}  // namespace

MeasuredBodies measure_bodies(Patches const& patches, SolidMask const& base,
                              std::vector<Body> const& bodies, double t) {
  MeasuredBodies result{base.sizes(), {base.band_size()}};
  std::vector<int> homes(bodies.size());
  for (int n = 1; n < std::ssize(patches); ++n) {
    SolidMask const mask(patches[0].grid, patches[n], bodies, t);
    result.bands.push_back(mask.band_size());
    for (std::size_t k = 0; k < bodies.size(); ++k) {
      BodySize& size = result.sizes[k];
      BodySize const& finer = mask.sizes()[k];
      // A small body may have been missed altogether by the coarser cells.
      Box const& walls = size.walls.is_empty() ? finer.walls : size.walls;
      if (homes[k] != patches[n].parent || walls.is_empty() ||
          !holds_walls(patches[n], walls,
                       mask.arrangement().first_piece(static_cast<int>(k)).position))
        continue;
      homes[k] = n;
      // The solid of an inverted body reaches beyond the box.
      double const volume = bodies[k].invert ? size.volume : finer.volume;
      size = finer;
      size.volume = volume;
    }
  }
  return result;
}

void survey_bodies(Setup const& setup, SolidMask const& mask, Survey& result) {
  for (int n = 0; n < std::ssize(setup.bodies); ++n) {
    Body const& body = setup.bodies[n];
    if (body.dynamics) survey_free_body(setup, body, result.bodies[n], result);
    // Of several copies, the largest is the fastest.
    auto const same = [&](Body const& other) {
      return other.shape == body.shape && !other.custom_motion && !body.custom_motion;
    };
    if (n > 0 && same(setup.bodies[n - 1])) continue;
    auto const first = setup.bodies.begin();
    auto const end = std::find_if_not(first + n + 1, setup.bodies.end(), same);
    auto const largest = static_cast<int>(
        std::ranges::max_element(result.bodies.begin() + n, result.bodies.begin() + (end - first),
                                 {}, &BodySize::reach) -
        result.bodies.begin());
    result.body_speed =
        std::max({result.body_speed,
                  body.is_driven() ? peak_speed(setup, body, result.bodies[largest].reach) : 0,
                  body.shape->deforms()
                      ? peak_deformation_speed(setup, mask, largest, result.bodies[largest])
                      : 0});
  }
  require_constant_volume(setup, result.refinement);
}

}  // namespace nuphar::detail
