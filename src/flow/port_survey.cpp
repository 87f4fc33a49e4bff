#include "nuphar/flow/port_survey.hpp"

#include <fmt/format.h>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// A port's wall may lie so many cells from its plane.
constexpr double flatness_cells = 2;

class PortFitter {
 public:
  PortFitter(Setup const& setup, Port const& port, HostScene const& scene)
      : setup_(setup), port_(port), scene_(scene), h_(scene.grid.spacing) {}

  PortShape fit() {
    Vec3 const& n = port_.normal;
    Vec3 const first = cross(n, identity3[abs(n[2]) < 0.8 ? 2 : 0]);
    shape_ = {.centre = port_.at,
              .normal = n,
              .tangents = {first / norm(first), cross(n, first) / norm(first)},
              .spacing = h_,
              .plug = port_.plug};
    if (!find_body() && !find_side()) {
      refuse(fmt::format(
          "this port is not on a wall: none that faces along its normal lies within {} cells of "
          "it. Move it onto a body or a side of the domain, and let its normal point into the "
          "fluid. For a mesh, `nuphar check` lists the open ends.",
          flatness_cells));
    }
    for (int ray = 0; ray < PortShape::rays; ++ray) trace(ray);
    auto const& reaches = shape_.reaches;
    if (setup_.dimensions == 2) shape_.area = reaches[0] + reaches[PortShape::rays / 2];
    return shape_;
  }

 private:
  [[noreturn]] void refuse(std::string const& message) const { throw KeyError(port_.key, message); }

  bool find_body() {
    Wall const wall = scene_.nearest(port_.at, flatness_cells * h_);
    if (wall.piece < 0 || wall.distance < -flatness_cells * h_ ||
        dot(wall.normal, port_.normal) < 0.7 || is_beyond_a_side(setup_.grid, wall.foot(port_.at)))
      return false;
    Body const& body = setup_.bodies[scene_.pieces[wall.piece].body];
    if (body.moves())
      refuse(fmt::format("\"{}\" moves, and a port must lie on a fixed wall.", body.name));
    shape_.centre = wall.foot(port_.at);
    return true;
  }

  bool find_side() {
    for (int n = 0; n < std::ssize(setup_.sides); ++n) {
      Side const& side = setup_.sides[n];
      int const j = side.axis;
      double const place = side.place(setup_.grid);
      if (abs(port_.at[j] - place) > flatness_cells * h_ ||
          (1 - 2 * side.high) * port_.normal[j] < 0.999)
        continue;
      if (!side.kind.impermeable) {
        refuse(fmt::format("this port is not on a wall, but on the side {}. Make that a \"wall\".",
                           side.name()));
      }
      shape_.side = n;
      shape_.centre[j] = place;
      return true;
    }
    return false;
  }

  bool is_fluid(Vec3 const& x) const {
    return !is_beyond_a_side(setup_.grid, x) && scene_.nearest(x, h_).distance > 0;
  }

  /// Follows a ray through the fluid in front of the port, to its radius or to the first wall.
  void trace(int ray) {
    double const angle = 2 * pi * ray / PortShape::rays;
    bool const counts = setup_.dimensions == 3 || ray % (PortShape::rays / 2) == 0;
    shape_.reaches[ray] = static_cast<float>(port_.radius);
    if (!counts) return;
    Vec3 const along = cos(angle) * shape_.tangents[0] + sin(angle) * shape_.tangents[1];
    Vec3 const start = shape_.centre + (shape_.side < 0 ? wall_reach : 0.5) * h_ * shape_.normal;
    double const limit = min(port_.radius, norm(setup_.grid.extent()));
    double reach = 0;
    for (double step = h_ / 2; step > h_ / 200;) {
      bool const goes_on = reach + step <= limit && is_fluid(start + (reach + step) * along);
      (goes_on ? reach : step) = goes_on ? reach + step : step / 2;
    }
    if (reach < 1.5 * h_) {
      refuse(fmt::format(
          "the fluid before this port reaches only {:.2g} cells from its centre, and needs 1.5. "
          "Move the port to the middle of its opening, or use finer cells.",
          reach / h_));
    }
    shape_.reaches[ray] = static_cast<float>(reach);
    shape_.area += pi * square(reach) / PortShape::rays;
    if (shape_.side >= 0) return;
    Wall const under = scene_.nearest(shape_.centre + max(reach - 1.5 * h_, 0.0) * along, 3 * h_);
    shape_.unevenness = max(shape_.unevenness, abs(under.distance));
    if (shape_.unevenness > flatness_cells * h_) {
      refuse(
          fmt::format("parts of this port are not on a wall, but over {} cells from one. Lower "
                      "its radius, correct its normal, or put it on a flat wall.",
                      flatness_cells));
    }
  }

  Setup const& setup_;
  Port const& port_;
  HostScene scene_;
  double h_;
  PortShape shape_{};
};

bool overlaps(PortShape const& a, PortShape const& b) {
  for (int ray = 0; ray < PortShape::rays; ++ray) {
    double const angle = 2 * pi * ray / PortShape::rays;
    Vec3 const rim =
        0.98 * a.reaches[ray] * (cos(angle) * a.tangents[0] + sin(angle) * a.tangents[1]);
    if (dot(a.normal, b.normal) > 0.3 &&
        max(b.profile(a.centre + rim, b.spacing), b.profile(a.centre, b.spacing)) > 0.5 * b.plug)
      return true;
  }
  return false;
}

}  // namespace

std::vector<PortShape> fit_ports(Setup const& setup, Patches const& patches,
                                 SolidMask const& mask) {
  std::vector<PortShape> shapes;
  shapes.reserve(setup.ports.size());
  for (Port const& port : setup.ports) {
    Vec3 const inside = port.at + setup.finest_spacing() * port.normal;
    HostScene const scene = mask.arrangement().scene(patches[finest_at(patches, inside)].level);
    PortShape const shape = PortFitter(setup, port, scene).fit();
    for (std::size_t n = 0; n < shapes.size(); ++n) {
      if (!overlaps(shape, shapes[n]) && !overlaps(shapes[n], shape)) continue;
      throw KeyError(port.key, fmt::format("this port overlaps \"{}\". Move it, or lower a radius.",
                                           setup.ports[n].name));
    }
    shapes.push_back(shape);
  }
  return shapes;
}

}  // namespace nuphar::detail
