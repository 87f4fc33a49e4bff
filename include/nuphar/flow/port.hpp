// Ports and sections: the places at which an internal flow is driven and measured. This header does
// not include Kokkos.
#pragma once

#include <map>
#include <optional>

#include "nuphar/expr/formula.hpp"
#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

/// The vessels beyond an outlet, as a resistance that is followed by a compliance and a second
/// resistance in parallel.
struct Windkessel {
  double r1;
  double c;
  double r2;
  double initial = 0;  ///< The pressure in the compliance at the start.
};

/// A patch of a wall through which fluid enters or leaves, as the case describes it.
struct Port {
  std::string name;
  std::string key;  ///< The key of its table in the case, such as "port.0".
  Vec3 at;
  Vec3 normal;  ///< This unit vector points into the fluid.
  double radius;
  bool plug = false;
  std::optional<Formula> flow_rate;  ///< Without this, the port is held at a pressure.
  Formula pressure;
  std::optional<Windkessel> windkessel;
  std::map<int, Formula> scalars;  ///< The values that enter, by the numbers of the scalars.
};

/// A port as it lies on its wall. Seen along the normal, it is a star around its centre.
struct PortShape {
  static constexpr int rays = 32;

  Vec3 centre;
  Vec3 normal;
  Vec<Vec3, 2> tangents;
  Vec<float, rays> reaches;  ///< How far it reaches along each of some evenly spread rays.
  double area;
  double unevenness;  ///< How far the wall strays from the plane through the centre.
  double spacing;     ///< The width of the finest cells there.
  int side = -1;      ///< The side of the domain that it lies on, if it is on no body.
  bool plug = false;
  bool vented = false;  ///< Whether its fluid reaches an open side.

  NUPHAR_INLINE double depth_of(Vec3 const& x) const { return dot(x - centre, normal); }

  /// Gives the distance of x from the axis, and that of the rim in the same direction.
  NUPHAR_INLINE Vec<double, 2> radii(Vec3 const& x) const {
    double const a = dot(x - centre, tangents[0]);
    double const b = dot(x - centre, tangents[1]);
    double const ray = (atan2(b, a) / (2 * pi) + 1) * rays;
    int const below = static_cast<int>(ray);
    double const rim = reaches[below % rays];
    return {hypot(a, b), rim + (ray - below) * (reaches[(below + 1) % rays] - rim)};
  }

  /// Gives the shape of the velocity at x, which is 1 in the middle, on cells of the width h. It
  /// reaches as far before and behind the wall as the wall's smoothing does.
  NUPHAR_INLINE double profile(Vec3 const& x, double h) const {
    if (abs(depth_of(x)) > unevenness + 2.75 * h) return 0;
    auto const radius = radii(x);
    if (plug) return clamp((radius[1] - radius[0]) / h + 0.5, 0.0, 1.0);
    return max(1 - square(radius[0] / radius[1]), 0.0);
  }

  /// Gives a box that holds the port, and all within some cells of its plane.
  Box box(double h) const {
    double const reach = max<rays>([&](auto n) { return reaches[n]; }) + h;
    return Box::around(centre, vec<3>([&](auto j) {
                         return reach * hypot(tangents[0][j], tangents[1][j]) +
                                (unevenness + 6 * h) * abs(normal[j]);
                       }));
  }
};

/// A plane across one axis, or a rectangle in it.
struct Section {
  std::string name;
  int axis;
  double at;
  Box bounds;
};

/// What is measured at a port or a section.
struct Throughput {
  double flow_rate = 0;
  double pressure = 0;
  std::vector<double> scalars;
};

}  // namespace nuphar::detail
