// A flow problem as plain data, for any dimension and precision.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "nuphar/grid/raw_field.hpp"
#include "nuphar/motion/free_body.hpp"

namespace nuphar::detail {

enum class SideKind { slip, periodic, wall, inflow, outflow };

/// Whether the fluid takes a given velocity on such a side.
NUPHAR_INLINE bool holds_velocity(SideKind kind) {
  return kind == SideKind::wall || kind == SideKind::inflow;
}

/// One face of the domain. They are called sides here, to tell them from the faces of cells.
struct Side {
  SideKind kind = SideKind::slip;
  Formula3 velocity;
  int axis = 0;
  int high = 0;  ///< 0 for the side at the axis's minimum, and 1 for the other.

  std::string name() const { return "xyz"[axis] + std::string(high == 0 ? "min" : "max"); }
};

struct Timing {
  double start = 0;
  double end = 0;
  double cfl = 1;
  double max_step = infinity;
  double step = 0;   ///< Zero where it adapts.
  double every = 0;  ///< Between snapshots; zero for none before the end.

  /// In order: the start, so many times that no period will fit, and the end.
  std::vector<double> samples(int count) const;
};

enum class Convection { quick, van_leer, central };

/// A quantity that the fluid carries, such as its temperature.
struct CarriedScalar {
  std::string name;
  double diffusivity = 0;
  Formula initial;
  Formula source;
  double expansion = 0;
  double reference = 0;
  /// Its fixed values, by the number of the side and of the body. All others are insulated.
  std::map<int, Formula> on_sides;
  std::map<int, Formula> on_bodies;
};

struct Turbulence {
  enum class Model { smagorinsky, wale, vreman };

  Model model;
  double constant;
  double prandtl = 0.85;  ///< The eddy viscosity over the eddy diffusivity.
};

struct Setup {
  int dimensions = 3;
  Grid<3> grid;  ///< One cell thick in 2D.
  double viscosity = 0;
  double density = 1;
  Formula3 acceleration;
  Vec3 gravity{};
  std::vector<Side> sides;  ///< Two for each axis, the low one first.
  Formula3 initial_velocity;
  /// If set, it fills a field with the entry of that name from an earlier run, and tells whether
  /// there is one.
  std::function<bool(std::string const&, RawField const&)> earlier_state;
  double noise = 0;
  int seed = 0;
  std::vector<Body> bodies;
  std::vector<CarriedScalar> scalars;
  std::optional<Turbulence> turbulence;
  std::optional<double> statistics_start;
  Timing time;
  bool double_precision = false;
  Convection convection = Convection::quick;
  std::optional<double> tolerance;
  std::optional<double> reference_velocity;

  double pressure_tolerance() const { return tolerance.value_or(double_precision ? 1e-9 : 1e-6); }
  bool has_models() const { return !scalars.empty() || turbulence || statistics_start; }
  Side const& side(int axis, int high) const { return sides[2 * axis + high]; }

  Surroundings surroundings() const;

  /// The centres of up to `most` cells along each axis, spread evenly.
  std::vector<Vec3> sample_points(int most) const;

  /// The same, moved onto a side.
  std::vector<Vec3> sample_points(int most, Side const& side) const;
};

}  // namespace nuphar::detail
