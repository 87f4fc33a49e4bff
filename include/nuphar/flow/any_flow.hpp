// What the host sees of a flow, whatever its dimension and precision. It does not include Kokkos.
#pragma once

#include <memory>

#include "nuphar/flow/quantity.hpp"
#include "nuphar/flow/survey.hpp"
#include "nuphar/flow/wall_reading.hpp"
#include "nuphar/grid/archive.hpp"
#include "nuphar/motion/body_system.hpp"

namespace nuphar::detail {

/// What is measured after each step. Means are over the whole domain, with solid counting as zero.
/// On a refined grid, the outgoing speed and the added viscosity are scaled to the finest level, so
/// that they limit the time step there as much as they do on their own.
struct Diagnostics {
  double kinetic_energy = 0;
  double dissipation = 0;
  Vec3 mean_velocity{};
  double max_divergence = 0;  ///< The largest divergence, times the spacing.
  double rms_divergence = 0;  ///< Its root mean square, times the spacing.
  double outgoing_speed = 0;  ///< The largest sum of the speeds at which fluid leaves a cell.
  int pressure_cycles = 0;    ///< The multigrid cycles of both solves of the step.
  double source = 0;  ///< At the start, the largest acceleration from a program's source terms.
  double added_viscosity = 0;  ///< The most that models add to the viscosity.
  double buoyancy = 0;         ///< The largest acceleration from buoyancy.
  std::vector<double> fluxes;  ///< Each scalar's fluxes, in the order of the history's columns.
  std::vector<Load> loads;

  void serialize(Record& record) {
    record(kinetic_energy, dissipation, mean_velocity, max_divergence, rms_divergence,
           outgoing_speed, pressure_cycles, added_viscosity, buoyancy, fluxes, loads);
  }
};

/// Joins what was measured on each patch. The finest level that the flow can have is `finest`.
Diagnostics joined(Patches const& patches, std::vector<Diagnostics> const& parts, int finest);

struct TracerReading {
  std::int64_t id;
  Vec3 place;
  Vec3 velocity;
  double age;  ///< The time since its release.
};

class AnyFlow {
 public:
  virtual ~AnyFlow() = default;

  /// Takes one step to the time t, with implicit diffusion or without.
  virtual void advance(double t, bool implicit) = 0;

  /// Replaces a scalar between two steps. fill(field) gives it its values, as doubles.
  virtual void set_scalar(int scalar, std::function<void(RawField const&)> const& fill) = 0;

  virtual Diagnostics const& diagnostics() const = 0;

  /// The base grid and the boxes, as they lie now.
  virtual Patches const& patches() const = 0;

  /// Gives a quantity at the centres of some cells of a patch, with its components and then x
  /// running fastest. All ranks must ask for a region of the grid together. A rank may ask alone
  /// for cells that it owns, once all ranks have called `prepare_samples` since the last step.
  virtual std::vector<double> sample(Item item, Region<3> const& cells, int patch) = 0;

  virtual void prepare_samples() = 0;

  /// Samples a field that a program has added, in the same way.
  virtual std::vector<double> sample_custom(int field, Region<3> const& cells, int patch) = 0;

  /// Gives the state at points in the domain, interpolated linearly in the finest cells there.
  virtual std::vector<Reading> sample(std::vector<Vec3> const& points) = 0;

  /// Interpolates one component of a scalar or a mean to points in the domain.
  virtual std::vector<double> interpolate(Item item, int component,
                                          std::vector<Vec3> const& points) = 0;

  /// Gives what passes each port, and then each section. All ranks must ask together.
  virtual std::vector<Throughput> throughputs() = 0;

  /// Replaces the gauges on the bodies' walls. All ranks must give the same ones.
  virtual void set_gauges(std::vector<Gauge> const& gauges) = 0;

  /// Adds the present state to the gauges' statistics, in which it counts for some time.
  virtual void gather_at_gauges(double time) = 0;

  virtual std::vector<Gauge> gauges() const = 0;

  /// Gives the number that is subtracted from a scalar before it is stored. It is zero unless the
  /// scalar lies far from zero. All ranks must ask together.
  virtual double scalar_offset(int scalar) = 0;

  /// Gives the tracers of one seeding, in the order of their ids. All ranks must ask together.
  virtual std::vector<TracerReading> tracers(int seeding) const = 0;

  virtual BodySystem const& bodies() const = 0;

  /// Gives the place at which the last step left the fluid fastest, or not finite.
  virtual Vec3 fastest_place() const = 0;

  /// Throws if a scalar is not finite, which a step does not notice by itself.
  virtual void check_scalars() const = 0;

  virtual void serialize(Archive& archive) = 0;
};

/// What a flow starts from. The setup must outlive the flow.
struct Start {
  Setup const& setup;
  Survey const& survey;
  double first_step;
};

using FlowMaker = std::function<std::unique_ptr<AnyFlow>(Start const&)>;

/// Makes the flow at its start, without any closures of a program.
std::unique_ptr<AnyFlow> make_plain_flow(Start const& start);

/// Each of the four pairs of precision and dimension is compiled in a source file of its own.
template <class T, int D>
std::unique_ptr<AnyFlow> make_flow(Start const& start);

}  // namespace nuphar::detail
