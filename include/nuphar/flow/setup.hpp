// A flow problem as plain data, for any dimension and precision.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "nuphar/expr/controls.hpp"
#include "nuphar/flow/port.hpp"
#include "nuphar/flow/side_conditions.hpp"
#include "nuphar/grid/raw_field.hpp"
#include "nuphar/motion/free_body.hpp"

namespace nuphar::detail {

/// The turbulence that enters with an inflow.
struct InflowEddies {
  Formula intensity;  ///< The rms of each component, over the local mean speed.
  double length;      ///< The integral length of the eddies.
  int seed = 0;

  /// Whether cells of this width can carry the eddies at all. Coarser ones get none.
  bool fit(double spacing) const { return length > 1.999 * spacing; }
};

/// One side of the domain, with its boundary condition.
struct Side {
  SideKind kind;
  Formula3 velocity;
  double roughness = 0;  ///< The sand-grain height of a wall.
  std::optional<InflowEddies> eddies;
  std::optional<Formula> pressure;  ///< The static pressure on an outflow, if the case gives it.
  int axis = 0;
  int high = 0;  ///< 0 for the side at the axis's minimum, and 1 for the other.

  std::string name() const { return "xyz"[axis] + std::string(high == 0 ? "min" : "max"); }

  /// Gives the side's coordinate along its axis.
  double place(Grid<3> const& grid) const { return grid.corner(high * grid.size)[axis]; }
};

struct Timing {
  double start = 0;
  double end = 0;
  double cfl = 1;
  double max_step = infinity;
  double step = 0;   ///< A fixed time step, or zero if the step adapts.
  double every = 0;  ///< The time between snapshots, or zero for none before the end.

  /// Gives the start, `count` later times, and the end, in order. The times are spaced irregularly,
  /// so that they cannot all hit the same phase of a periodic signal.
  std::vector<double> samples(int count) const;
};

/// What a body gives to a scalar, if it has no fixed value and is not insulated.
struct Heating {
  Formula rate;  ///< The flux per unit area or, for a body that conducts, its total power.
  double conductivity = 0;
  double capacity = 0;

  bool conducts() const { return conductivity > 0; }
};

/// A quantity that the fluid carries, such as its temperature.
struct CarriedScalar {
  std::string name;
  double diffusivity = 0;
  Formula initial;
  bool has_own_initial = false;  ///< Whether a program gives the values at the start.
  Formula source;
  bool has_own_source = false;  ///< Whether a program adds a source.
  double expansion = 0;
  double reference = 0;
  /// These hold the fixed values, by the number of the side or the body.
  std::map<int, Formula> on_sides;
  std::map<int, Formula> on_bodies;
  /// These hold the fluxes and powers, which like the conductivities carry the capacity.
  std::map<int, Formula> heated_sides;
  std::map<int, Heating> heated_bodies;
  double capacity = 1;

  bool has_conductors() const {
    return std::ranges::any_of(heated_bodies,
                               [](auto const& body) { return body.second.conducts(); });
  }
};

struct Turbulence {
  int model;  ///< Its place in EddyModels.
  double constant;
  double prandtl = 0.85;  ///< The eddy viscosity over the eddy diffusivity.
};

/// Tells where tracers are released, and how often.
struct Seeding {
  std::string name;
  bool random;  ///< Whether they fill the box between the two points at random, or lie on a line.
  Vec3 from;
  Vec3 to;
  int count;
  double every = infinity;

  /// Gives how many tracers a run of this length releases at most.
  double total(Timing const& time) const {
    return count * (1 + floor((time.end - time.start) / every));
  }
};

/// One [[refine]] table, which asks for finer cells around a body or in a fixed box.
struct Refine {
  std::string key;  ///< The key of its table in the case, such as "refine.0".
  int level;
  std::string body;  ///< It is empty for a fixed box.
  Box box;
  std::optional<double> margin;
  double wake = 0;
};

/// How the diffusion of momentum is stepped. With `either`, each step takes the quicker way.
enum class Diffusion { explicitly, implicitly, either };

struct Setup {
  int dimensions = 3;
  Grid<3> grid;  ///< In 2D, the grid is one cell thick.
  std::vector<Refine> refines;
  double viscosity = 0;  ///< If the viscosity varies, this is the uniform part of it.
  std::optional<Formula> viscosity_law;
  double density = 1;
  Formula3 acceleration;
  Vec3 gravity{};
  std::vector<Side> sides;  ///< Each axis has two, and the low one comes first.
  Formula3 initial_velocity;
  /// If the case starts from an earlier run, this fills a field on some grid with the named entry
  /// of that run's checkpoint. It returns false if there is no such entry.
  std::function<bool(std::string const&, Grid<3> const&, RawField const&)> earlier_state;
  double noise = 0;
  int seed = 0;
  std::vector<Body> bodies;
  std::vector<Port> ports;
  std::vector<Section> sections;
  std::vector<CarriedScalar> scalars;
  std::optional<Turbulence> turbulence;
  bool wall_model = false;         ///< Whether walls take their stress from the law of the wall.
  bool has_own_viscosity = false;  ///< Whether the viscosity is a law, or a program's closure.
  std::optional<double> statistics_start;
  std::vector<Seeding> tracers;
  Timing time;
  bool seeks_steady = false;  ///< Whether only the steady state counts, and not the way there.
  Diffusion diffusion = Diffusion::explicitly;
  bool double_precision = false;
  int convection = 0;  ///< The scheme's place in ConvectionSchemes.
  std::optional<double> tolerance;
  std::optional<double> reference_velocity;
  /// The formulas point to these, so all copies of a setup share them.
  std::shared_ptr<Controls> controls = std::make_shared<Controls>(std::vector<std::string>{});
  Curves curves;

  double pressure_tolerance() const { return tolerance.value_or(double_precision ? 1e-9 : 1e-6); }
  bool has_models() const {
    return !scalars.empty() || turbulence || wall_model || has_own_viscosity || statistics_start ||
           !tracers.empty();
  }
  /// Gives the roughness of each body, or nothing without the wall model.
  std::vector<double> modelled_roughness() const {
    std::vector<double> all(wall_model ? bodies.size() : 0);
    for (std::size_t n = 0; n < all.size(); ++n) all[n] = bodies[n].roughness;
    return all;
  }
  int finest_level() const {
    return refines.empty() ? 0 : std::ranges::max(refines, {}, &Refine::level).level;
  }
  double finest_spacing() const { return grid.spacing / (1 << finest_level()); }
  bool has_open_side() const { return std::ranges::any_of(sides, &SideKind::open, &Side::kind); }
  Side const& side(int axis, int high) const { return sides[2 * axis + high]; }

  /// Gives the place of a scalar in `scalars`, and throws if there is none of this name.
  int scalar_number(std::string const& name) const;

  Surroundings surroundings() const;

  /// Gives the pressure that the solver leaves out of all that it stores, so that a large pressure
  /// on the open sides costs no digits.
  double pressure_datum() const;

  /// Gives the viscosity at this strain rate, in the middle of the domain and at the start.
  double viscosity_at(double strain_rate) const;

  /// Tells why the diffusion cannot be implicit, or gives an empty text.
  std::string bar_to_implicit_diffusion() const;

  /// Gives the centres of up to `most` cells along each axis, spread evenly.
  std::vector<Vec3> sample_points(int most) const;

  /// Gives such points on one side of the domain.
  std::vector<Vec3> sample_points(int most, Side const& side) const;
};

}  // namespace nuphar::detail
