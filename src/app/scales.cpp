#include "scales.hpp"

#include <algorithm>

namespace nuphar::detail {
namespace {

/// The stream as the first body meets it: the inflow, or else the wind of its own travel.
Vec3 stream(Setup const& setup, Survey const& survey) {
  if (norm(survey.inflow) > 1e-3 * survey.inflow_speed) return survey.inflow;
  if (setup.bodies.empty()) return {1, 0, 0};
  Body const& body = setup.bodies[0];
  Vec3 const wind = body.pose(setup.time.start).position - body.pose(setup.time.end).position;
  bool const travels = norm(wind) > 0.4 * survey.body_speed * (setup.time.end - setup.time.start);
  return travels ? wind : Vec3{1, 0, 0};
}

/// Sets the length and the area from a body's size across the stream.
void measure(Setup const& setup, Shape const& shape, BodySize const& size, Scales& scales) {
  int const along = scales.stream_axis;
  int const across = along == 1 ? 0 : 1;
  int const third = 3 - along - across;
  auto const edge = [&](int j) {
    bool const formula = shape.is_free_form();
    return formula ? size.extent[j] : min(2 * shape.half[j], setup.grid.extent()[j]);
  };
  bool const cylinder = shape.kind == Shape::Kind::cylinder;
  bool const round = shape.kind == Shape::Kind::sphere || (cylinder && shape.axis == along);
  scales.length = edge(cylinder && shape.axis == across ? third : across);
  scales.area = round ? pi / 4 * square(scales.length) : edge(across) * edge(third);
  if (shape.is_free_form()) scales.area = size.shadow[along];
}

}  // namespace

Scales infer_scales(CaseFile const& from, Survey const& survey) {
  Setup const& setup = from.setup;
  Scales scales;
  Vec3 const wind = stream(setup, survey);
  scales.drag = 1 / norm(wind) * wind;
  for (int j = 0; j < 3; ++j) {
    if (abs(wind[j]) > abs(wind[scales.stream_axis])) scales.stream_axis = j;
  }
  Vec3 const up = scales.stream_axis == 1 ? Vec3{1, 0, 0} : Vec3{0, 1, 0};
  Vec3 const lift = up - dot(up, scales.drag) * scales.drag;
  scales.lift = 1 / norm(lift) * lift;

  for (double const speed :
       {survey.initial_speed, survey.body_speed, survey.wall_speed, survey.inflow_speed}) {
    if (speed > 0) scales.velocity = speed;
  }
  scales.velocity = setup.reference_velocity.value_or(scales.velocity);

  scales.length = 0;
  if (!survey.bodies.empty()) {
    // A pipe counts only if there is nothing in it.
    auto const n = (std::ranges::find(setup.bodies, false, &Body::invert) - setup.bodies.begin()) %
                   std::ssize(setup.bodies);
    measure(setup, setup.bodies[n].shape, survey.bodies[n], scales);
  }
  if (scales.length == 0 || scales.area == 0) {
    scales.length = dot(up, setup.grid.extent());
    scales.area = square(scales.length);
  }
  scales.length = from.reference_length.value_or(scales.length);
  scales.area = from.reference_area.value_or(setup.dimensions == 2 ? scales.length : scales.area);
  return scales;
}

}  // namespace nuphar::detail
