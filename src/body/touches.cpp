#include "nuphar/body/touches.hpp"

namespace nuphar::detail {
namespace {

// In cells: the gap that bodies keep, and the one from which they slow down.
constexpr double clearance = 0.5;
constexpr double sight = 3.5;

/// A gap closes by no more than one part in so many in a step.
constexpr double braking_steps = 3;

constexpr int most_sweeps = 50;

/// Zero unless the body is a solid ball.
double radius_of(Body const& body) {
  bool const ball = body.shape->is_plain() && body.shape->primitive.kind == Primitive::Kind::sphere;
  return ball && !body.invert ? body.scale * body.shape->primitive.half[0] : 0;
}

}  // namespace

std::vector<Touch> find_touches(Arrangement const& arrangement, std::vector<Body> const& bodies,
                                int body, std::vector<Vec3> const& outline,
                                Surroundings const& around) {
  HostScene scene = arrangement.scene();
  Piece const& own = arrangement.first_piece(body);
  double const reach = sight * scene.grid.spacing;
  double const radius = radius_of(bodies[body]);
  std::vector<Touch> touches;
  // A ball's turning closes no gap, so its points count as its centre.
  auto const add = [&](int other, Vec3 const& arm, Wall const& wall) {
    if (!(wall.distance < reach)) return;
    Vec3 const& n = wall.normal;
    Vec3 const flex = other < 0 ? Vec3{} : scene.flex_velocity(wall);
    touches.push_back({body, other, wall.distance, joined(n, radius > 0 ? Vec3{} : cross(arm, n)),
                       -joined(n, cross(wall.arm, n)), dot(flex, n)});
  };
  auto const each_point = [&](auto const& visit) {
    for (Vec3 const& point : outline) visit(dot(point, own.axes));
  };

  Box const near = arrangement.box(body).grown(reach);
  for (int n = 0; n < 2 * scene.dimensions; ++n) {
    int const axis = n / 2;
    int const high = n % 2;
    double const place = scene.grid.corner(high * scene.grid.size)[axis];
    if (!around.shut[axis][high] ||
        (high == 0 ? near.low[axis] > place : near.high[axis] < place)) {
      continue;
    }
    Vec3 const in = (1 - 2 * high) * identity3[axis];
    auto const meet = [&](Vec3 const& arm) {
      add(Touch::side, arm, {{in[axis] * (own.position[axis] + arm[axis] - place), in}});
    };
    radius > 0 ? meet(-radius * in) : each_point(meet);
  }

  for (int const other : arrangement.neighbours(body, reach)) {
    scene.only_body = other;
    if (radius > 0 && radius_of(bodies[other]) > 0) {
      Vec3 const arm = scene.wrapped(own.position - arrangement.first_piece(other).position);
      Vec3 const normal = norm(arm) > 0 ? arm / norm(arm) : (body < other ? 1 : -1) * identity3[0];
      int const piece = static_cast<int>(&arrangement.first_piece(other) - scene.pieces);
      add(other, {}, {{norm(arm) - radius - radius_of(bodies[other]), normal}, {}, {}, piece});
    } else {
      each_point(
          [&](Vec3 const& arm) { add(other, arm, scene.nearest(own.position + arm, reach)); });
    }
  }
  return touches;
}

void keep_apart(std::vector<Touch> const& touches, std::vector<FreeBody*> const& free,
                std::vector<Pose> const& poses, double spacing, double dt) {
  auto const other_of = [&](Touch const& touch) {
    return touch.other == Touch::side ? nullptr : free[touch.other];
  };
  auto const opening_speed = [&](Touch const& touch) {
    double const own = dot(touch.on_body, free[touch.body]->planned_velocity()) - touch.flex_speed;
    if (touch.other == Touch::side) return own;
    Pose const& pose = poses[touch.other];
    return own + dot(touch.on_other, other_of(touch) != nullptr
                                         ? other_of(touch)->planned_velocity()
                                         : joined(pose.velocity, pose.spin));
  };
  // Gauss-Seidel sweeps over impulses that may push, and never pull.
  std::vector<double> impulses(touches.size());
  double largest = infinity;
  for (int sweep = 0; sweep < most_sweeps && largest > 1e-6 * spacing / dt; ++sweep) {
    largest = 0;
    for (std::size_t n = 0; n < touches.size(); ++n) {
      Touch const& touch = touches[n];
      double const room = max(touch.gap - clearance * spacing, 0.0) / braking_steps;
      double const overlap = clamp(-touch.gap, 0.0, spacing) / 20;
      double const lack = (overlap - room) / dt - opening_speed(touch);
      if (lack <= 0 && impulses[n] == 0) continue;
      FreeBody& body = *free[touch.body];
      FreeBody* const other = other_of(touch);
      double const yield =
          dot(touch.on_body, body.response(touch.on_body)) +
          (other != nullptr ? dot(touch.on_other, other->response(touch.on_other)) : 0);
      // A body that is not free along the normal would have to fly off across it.
      if (!(yield * body.total_mass() > 1e-3)) continue;
      double const change = max(lack / yield, -impulses[n]);
      impulses[n] += change;
      body.push(change * touch.on_body);
      if (other != nullptr) other->push(change * touch.on_other);
      largest = max(largest, abs(change) * yield);
    }
  }
}

}  // namespace nuphar::detail
