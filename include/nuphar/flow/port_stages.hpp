// What the stages of a step do about the ports. Flows with derivatives have none.
#pragma once

#include "nuphar/flow/stage.hpp"

namespace nuphar::detail {

/// Gives the blocks with the result and the pressure of a stage.
template <class T, int D, class H>
std::vector<BlockParts<T, D>> parts_of(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
  std::vector<BlockParts<T, D>> parts;
  parts.reserve(flow.blocks.size());
  for (auto& block : flow.blocks) {
    Stage<T, D> const stage = stage_on(block);
    parts.push_back({flow.problem.setup, block.patch, block.grid,
                     block.coupling ? &*block.coupling : nullptr, block.walls, block.projection,
                     stage.next, stage.pressure, block.implicit, block.diffusion});
  }
  return parts;
}

/// Calls use(faces) with the ports' faces, if the flow has ports.
template <class T, int D, class H>
void with_ports(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on, auto const& use) {
  if constexpr (!is_dual<T>) {
    if (flow.ports.exist()) use(PortFaces<T, D>{parts_of(flow, stage_on), flow.ports});
  }
}

/// The flow as it is between two steps.
template <class T, int D, class H>
Stage<T, D> present(Block<T, D, H> const& block) {
  return {.u = block.u, .next = block.u, .pressure = block.pressure};
}

/// Gives the walls the velocities of the ports' present rates.
template <class T, int D, class H>
void blow_ports(FlowState<T, D, H>& flow) {
  with_ports(flow, present<T, D, H>, [&](auto const& faces) {
    faces.blow(flow.ports.rates(), flow.ports.accelerations());
  });
}

/// Finds the ports in a band that has just been measured.
template <class T, int D, class H>
void place_ports(FlowState<T, D, H>& flow) {
  with_ports(flow, present<T, D, H>,
             [&](auto const& faces) { flow.ports.unit_flows = faces.unit_flows(); });
  blow_ports(flow);
}

/// Chooses the ports' rates for a stage, before the walls act.
template <class T, int D, class H>
void open_ports(FlowState<T, D, H>& flow, PortStage const& stage) {
  flow.ports.choose(stage);
  blow_ports(flow);
}

/// Makes a stage's result pass just those rates, once the walls have acted.
template <class T, int D, class H>
void pin_ports(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
  with_ports(flow, stage_on, [&](auto const& faces) {
    faces.pin(flow.ports.rates());
    if (!flow.ports.carry_other_flows()) return;
    flow.ports.carry_off(faces.net_inflow());
    blow_ports(flow);
    faces.pin(flow.ports.rates());
  });
}

/// Tells the ports of the pressure that a stage has found.
template <class T, int D, class H>
void observe_ports(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
  if (!flow.ports.hold_pressures()) return;
  with_ports(flow, stage_on, [&](auto const& faces) { flow.ports.observe(faces.pressures()); });
}

/// Measures the inertance with the projection's present weights, unless the last measurement still
/// holds. `step` is the implicit step that those are for, or zero. The result of `spare` is
/// overwritten, and so is the predictor's pressure.
template <class T, int D, class H>
void renew_inertance(FlowState<T, D, H>& flow, double step, bool stale,
                     StageOn<T, D, H> const& spare) {
  PortFlows& ports = flow.ports;
  stale = stale || (flow.bodies.moves() && ports.inertance_age >= 16);
  if (!ports.hold_pressures() || (std::exchange(ports.inertance_step, step) == step && !stale))
    return;
  auto const stage_on = [&](Block<T, D, H> const& block) {
    return Stage<T, D>{
        .first = true, .dt = 1, .next = spare(block).next, .pressure = block.predictor_pressure};
  };
  with_ports(flow, stage_on, [&](auto const& faces) {
    ports.measure_inertance([&](PortValues const& rates) {
      faces.blow(rates, rates);
      for (auto const& block : faces.blocks) {
        block.u.fill(0);
        block.pressure.fill(0);
        block.walls.blend(block.u, Blend::velocity);
      }
      faces.pin(rates);
      solve_pressure(flow, stage_on, {.tolerance = 0, .reduction = 1e-4, .dilates = true});
      return faces.pressures();
    });
  });
  blow_ports(flow);
  for (auto const& block : flow.blocks) copy_pressure(block);
}

}  // namespace nuphar::detail
