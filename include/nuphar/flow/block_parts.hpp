// The parts of a block that depend on no closure of a program, and the operations of internal flows
// on them. These are compiled into the library alone, from src/internal/.
#pragma once

#include "nuphar/flow/port_flows.hpp"
#include "nuphar/flow/projection.hpp"
#include "nuphar/flow/view.hpp"
#include "nuphar/immersed/walls.hpp"

namespace nuphar::detail {

template <class T, int D>
struct DiffusionGrid;

/// What a block keeps for implicit steps.
template <class T, int D>
struct ImplicitFields {
  FaceField<T, D> change;       ///< A pass computes its residual here, and then its correction.
  FaceField<T, D> last_change;  ///< The change of the velocity in the last step, if that counts.
  TileSet<D> all_tiles;
  Buffer<T> mobility{};
  double mobility_step = 0;  ///< The step that the mobility holds for, or zero if it is not in use.
};

template <class T, int D>
struct BlockParts {
  Setup const& setup;
  Patch const& patch;
  Grid<D> grid;
  Coupling<T, D> const* coupling;  ///< The base grid has none.
  Walls<T, D>& walls;
  Projection<T, D>& projection;
  FaceField<T, D> u;
  Field<T, D> pressure;
  std::optional<ImplicitFields<T, D>>& implicit;
  std::shared_ptr<DiffusionGrid<T, D>>& diffusion;
};

/// The operations on the ports, which act on the `u` and the `pressure` of all blocks.
template <class T, int D>
struct PortFaces {
  std::vector<BlockParts<T, D>> blocks;
  PortFlows const& ports;

  /// Gives the walls at the ports the velocities of these flow rates, and their rates of change.
  void blow(PortValues const& rates, PortValues const& accelerations) const;

  /// Gives those velocities to the faces that the projection cannot change.
  void pin(PortValues const& rates) const;

  /// Measures PortFlows::unit_flows. The walls' velocities must then be set again.
  PortValues unit_flows() const;

  /// Gives the net flow into the fluid, through the ports, the sides and the walls.
  double net_inflow() const;

  /// Gives the mean pressure on each port, in the case's units but with the solver's level.
  PortValues pressures() const;

  /// Gives what passes each port and then each section. There is a view for each block.
  std::vector<Throughput> throughputs(std::vector<FlowView<T, D>> const& views, double level) const;
};

/// The time levels of an implicit step, whose change is tau f(u) + memory * (the last change).
struct ImplicitTimes {
  double tau;
  double memory;
};

/// The operations of an implicit step. The `u` of the blocks is the iterate.
template <class T, int D>
struct ViscousPass {
  std::vector<BlockParts<T, D>> blocks;
  ImplicitTimes times;

  /// Gives the projection the fluid's mobility as its weights, for a step of this length.
  void weigh_projection(double step) const;

  /// Sets the velocity of closed faces, and adds that of bodies on the sides.
  void hold_solids() const;

  /// Completes the residual of a block, with the pressure and with the change since `start`.
  void subtract_inertia(int number, FaceField<T, D> const& start) const;

  /// Corrects the iterate by the diffusion's answer to the residual, and the pressure by the
  /// viscous part of its own correction. Gives the largest change of the velocity.
  double correct() const;

  /// Adds the projection's result to the pressure.
  void add_pressure(std::vector<Field<T, D>> const& changes) const;

  /// Ends the step on a block: notes the change since `start`, and copies the iterate there.
  void finish(int number, FaceField<T, D> const& start) const;
};

}  // namespace nuphar::detail
