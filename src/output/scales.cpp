#include "output/scales.hpp"

#include <algorithm>

#include "output/internal_flow.hpp"

namespace nuphar::detail {
namespace {

/// Returns a vector along the stream that the first body meets. That is the inflow if there is one,
/// and otherwise the opposite of the direction in which the body falls or travels. If nothing
/// tells, it is `otherwise`.
Vec3 stream(Setup const& setup, Survey const& survey, Vec3 const& otherwise) {
  if (norm(survey.inflow) > 1e-3 * survey.inflow_speed) return survey.inflow;
  if (setup.bodies.empty()) return otherwise;
  Body const& body = setup.bodies[0];
  if (body.dynamics && norm(setup.gravity) > 0) return -setup.gravity;
  Pose end = body.pose(setup.time.start);
  auto const times = setup.time.samples(256);
  for (std::size_t n = 1; n < times.size(); ++n) end = body.pose_after(end, times[n - 1], times[n]);
  Vec3 const wind = body.pose(setup.time.start).position - end.position;
  bool const travels = norm(wind) > 0.4 * survey.body_speed * (setup.time.end - setup.time.start);
  return travels ? wind : otherwise;
}

int nearest_axis(Vec3 const& direction) {
  int axis = 0;
  for (int j = 1; j < 3; ++j) {
    if (abs(direction[j]) > abs(direction[axis])) axis = j;
  }
  return axis;
}

/// Returns the unit vector along y, or along x for a direction that runs mostly along y.
Vec3 axis_across(Vec3 const& direction) { return identity3[nearest_axis(direction) == 1 ? 0 : 1]; }

Vec3 lift_direction(CaseFile const& from, Vec3 const& drag) {
  if (!from.lift_direction) {
    Vec3 const up = axis_across(drag);
    Vec3 const lift = up - dot(up, drag) * drag;
    return 1 / norm(lift) * lift;
  }
  if (norm(cross(*from.lift_direction, drag)) > 1e-6) return *from.lift_direction;
  throw from.placed(KeyError("reference.lift",
                             "this lies along the drag. Give a direction across it, or change "
                             "reference.drag."));
}

/// Sets the length and the area from a body's size across the stream.
void measure(Setup const& setup, Body const& body, BodySize const& size, Scales& scales) {
  Shape const& shape = *body.shape;
  Primitive const& own = shape.primitive;
  int const along = scales.stream_axis;
  int const across = along == 1 ? 0 : 1;
  int const third = 3 - along - across;
  auto const edge = [&](int j) {
    return min(2 * body.scale * own.half[j], setup.grid.extent()[j]);
  };
  if (shape.chord > 0) {
    scales.length = body.scale * shape.chord;
    scales.area = scales.length * edge(2);
  } else if (shape.is_plain() && own.kind <= Primitive::Kind::cylinder) {
    bool const cylinder = own.kind == Primitive::Kind::cylinder;
    bool const round = own.kind == Primitive::Kind::sphere || (cylinder && own.axis == along);
    scales.length = edge(cylinder && own.axis == across ? third : across);
    scales.area = round ? pi / 4 * square(scales.length) : edge(across) * edge(third);
  } else {
    scales.length = size.extent[across];
    scales.area = size.shadow[along];
  }
}

}  // namespace

Scales infer_scales(CaseFile const& from, Survey const& survey) {
  Setup const& setup = from.setup;
  Scales scales;
  Vec3 const wind = stream(setup, survey, from.drag_direction.value_or(identity3[0]));
  scales.stream_axis = nearest_axis(wind);
  scales.drag = from.drag_direction.value_or(1 / norm(wind) * wind);
  scales.lift = lift_direction(from, scales.drag);

  for (double const speed :
       {survey.initial_flow_speed, survey.body_speed, survey.wall_speed, survey.inflow_speed}) {
    if (speed > 0) scales.velocity = speed;
  }
  scales.velocity = setup.reference_velocity.value_or(scales.velocity);

  scales.length = 0;
  if (!setup.ports.empty()) {
    scales.length = inlet_width(setup, survey);
    scales.area = survey.inflow_area;
  } else if (!survey.bodies.empty()) {
    // An inverted body, such as a pipe, gives the scales only if there is no other body.
    auto const n = (std::ranges::find(setup.bodies, false, &Body::invert) - setup.bodies.begin()) %
                   std::ssize(setup.bodies);
    measure(setup, setup.bodies[n], survey.bodies[n], scales);
  }
  if (scales.length == 0 || scales.area == 0) {
    scales.length = dot(axis_across(wind), setup.grid.extent());
    scales.area = square(scales.length);
  }
  scales.length = from.reference_length.value_or(scales.length);
  scales.area = from.reference_area.value_or(setup.dimensions == 2 ? scales.length : scales.area);
  return scales;
}

}  // namespace nuphar::detail
