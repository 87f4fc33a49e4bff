// A model adds something to the momentum equation, or follows the flow: a viscosity, scalars,
// statistics or tracers. A block keeps its models in a list, and the step calls each in turn. To
// add one, derive a class from Model in src/models, and append it to the list in make_models there.
//
// On a refined grid, each block has its own models. If those must act together, the one on the base
// grid leads the others.
#pragma once

#include <optional>

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/closures.hpp"
#include "nuphar/flow/port_flows.hpp"
#include "nuphar/stencil/coupling.hpp"

namespace nuphar::detail {

template <class T, int D>
class Model;

template <class T, int D>
struct DiffusionGrid;

template <class T, int D>
using ModelList = std::vector<std::unique_ptr<Model<T, D>>>;

/// What a model can see of any block of its flow.
template <class T, int D>
struct BlockView {
  Patch const& patch;
  FaceField<T, D> u;
  Band<T, D> band;
  ModelList<T, D> const& models;
  bool walls_on_borders;
};

/// The parts of a block that its models read, or borrow.
template <class T, int D>
struct ModelInputs {
  Setup const& setup;
  Patch const& patch;
  Grid<D> grid;
  std::optional<Coupling<T, D>> const& coupling;         ///< It links a box to its parent.
  std::function<std::vector<BlockView<T, D>>()> blocks;  ///< Gives all blocks, in their order.
  BodySystem const& bodies;
  FaceField<T, D> u;
  FaceField<T, D> predicted;  ///< The velocity after the predictor.
  /// These fields are free between pressure solves. Their ghosts at open sides must stay zero.
  Vec<Field<T, D>, 2> scratch;
  Closures<T, D> const& closures;
  double const& time;  ///< The time at which u holds, except during a step.
  /// Gives the flow with one of the two velocities at its time, and the last step's pressure.
  std::function<FlowView<T, D>(FaceField<T, D> const&, double)> view;
  ScalarList& scalars;  ///< What every view knows of the scalars. Their model fills it in.
  PortFlows const& ports;
  bool const& is_implicit;  ///< Whether the flow's present step is implicit.
  std::shared_ptr<DiffusionGrid<T, D>>& diffusion;
};

/// One component of a model's quantity. Its value in cell I is offset + values(I).
template <class T, int D>
struct ModelField {
  Field<T, D> values;
  double offset = 0;
};

/// The functions are listed in the order in which a step calls them. By default each does nothing.
template <class T, int D>
class Model {
 public:
  virtual ~Model() = default;

  /// Gives the model's own state its values at the start of a run.
  virtual void start() {}

  /// Computes what follows from the flow and from all models' own state. It is called once these
  /// have their values: at the start, from a checkpoint, or after the boxes have moved.
  virtual void renew(Band<T, D> const& /*band*/) {}

  /// Gives a field that the friction at bodies' walls must add to the viscosity.
  virtual std::optional<Field<T, D>> viscosity_at_walls() const { return {}; }

  /// Is called before a step to the time t. flow() gives the state that the step starts from.
  virtual void before_step(std::function<FlowView<T, D>()> const& /*flow*/, double /*t*/) {}

  /// Adds to `next` the model's accelerations in the flow u, times tau. Each stage calls it.
  virtual void add_forces(FaceField<T, D> const& /*u*/, FaceField<T, D> const& /*next*/,
                          Real<T> /*tau*/, Band<T, D> const& /*band*/) const {}

  /// Gives a viscosity whose stress is all of the model's force. A stage may then apply that stress
  /// together with its own fluxes, in place of calling add_forces.
  virtual std::optional<Field<T, D>> stress_viscosity() const { return {}; }

  /// Adds to the pressure on the open sides, which is stored in the ghosts of p, the part that
  /// balances the model's forces in the ambient fluid. Each stage calls it.
  virtual void add_side_pressure(Field<T, D> const& /*p*/, Band<T, D> const& /*band*/) {}

  /// Is called after the predictor of a step of length dt that ends at the time t. `speed` is the
  /// largest outgoing speed of a cell at the start of the step.
  virtual void between_stages(double /*t*/, double /*dt*/, double /*speed*/,
                              Band<T, D> const& /*band*/) {}

  /// Is called after each step, and also once before the first.
  virtual void after_step(Band<T, D> const& /*band*/, Diagnostics& /*diagnostics*/) {}

  /// Is called when the boxes have moved. A model of a new box has by then read its state through
  /// `serialize`, from the old boxes and from its parent. `renew` follows.
  virtual void boxes_moved() {}

  /// Replaces a scalar between two steps, if it is this model's. Only the base grid's is asked.
  virtual void set_scalar(int /*scalar*/, Field<double, D> const& /*values*/) {}

  /// Is called when a program has changed the flow between two steps. `after_step` follows.
  virtual void velocity_changed() {}

  /// Throws if the model's own fields are not finite.
  virtual void require_finite() const {}

  virtual void serialize(Archive& /*archive*/, Band<T, D> const& /*band*/) {}

  /// Gives one component of a quantity for output, if the quantity is this model's. The field holds
  /// in the given cells, until the next call.
  virtual std::optional<ModelField<T, D>> field(Item /*item*/, int /*component*/,
                                                FlowView<T, D> const& /*flow*/,
                                                Region<D> const& /*cells*/) const {
    return {};
  }

  /// Gives the tracers of a seeding, if they are this model's.
  virtual std::optional<std::vector<TracerReading>> tracers(int /*seeding*/) const { return {}; }
};

/// Makes the models that the case asks for. They are compiled into the library alone.
template <class T, int D>
ModelList<T, D> make_models(ModelInputs<T, D> const& inputs);

}  // namespace nuphar::detail
