// What a flow may have on top of its momentum: turbulence, scalars and statistics. They are
// compiled into the library alone, and a flow without any has none of this.
#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/view.hpp"

namespace nuphar::detail {

/// The parts of a flow that its models read, or borrow.
template <class T, int D>
struct ModelContext {
  Setup const& setup;
  BodySystem const& bodies;
  FaceField<T, D> u;
  FaceField<T, D> predicted;    ///< The velocity after the first stage.
  Vec<Field<T, D>, 2> scratch;  ///< Free between solves, but its ghosts at outflows must stay zero.
};

/// The hooks are in the order of a step.
template <class T, int D>
class Models {
 public:
  virtual ~Models() = default;

  /// Whether statistics need the state from before a step to time t.
  virtual bool gathers(double t) const = 0;
  virtual void gather(FlowView<T, D> const& flow, double t) = 0;

  /// Adds tau times the accelerations in the flow u.
  virtual void add_forces(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau,
                          Band<T, D> const& band) const = 0;

  /// `speed` is the largest outgoing speed at the start of the step, which ends at time t.
  virtual void between_stages(double t, double dt, double speed, Band<T, D> const& band) = 0;

  /// Also before the first step.
  virtual void after_step(Band<T, D> const& band, Diagnostics& diagnostics) = 0;

  virtual void check_scalars() const = 0;
  virtual void serialize(Archive& archive, Band<T, D> const& band) = 0;

  /// One component of a quantity. It holds in the given cells, until the next call.
  virtual Field<T, D> field(Item item, int component, FlowView<T, D> const& flow,
                            Region<D> const& cells) const = 0;
};

template <class T, int D>
std::unique_ptr<Models<T, D>> make_models(ModelContext<T, D> const& context,
                                          Band<T, D> const& band);

}  // namespace nuphar::detail
