// The start of a flow: a velocity without divergence, the pressure that belongs to it, and the
// first accelerations of free bodies. A program may also start it anew from another velocity.
#pragma once

#include "nuphar/flow/initial.hpp"
#include "nuphar/flow/regrid.hpp"

namespace nuphar::detail {

/// Finds the added mass of the free bodies. For each way that they can move, it takes a predictor
/// from rest and reads the loads. The velocity and the pressures must still be zero, and stay so.
template <class T, int D, class H>
void measure_added_mass(FlowState<T, D, H>& flow, double dt) {
  if constexpr (is_dual<T>) {
    throw KeyError("body",
                   "free bodies carry no derivatives. Prescribe their motion, or run "
                   "without Dual numbers.");
  } else {
    auto const stage_on = [&](Block<T, D, H> const& block) {
      return Stage<T, D>{.first = true,
                         .dt = T(dt),
                         .u = block.u,
                         .next = block.predicted,
                         .known_pressure = block.pressure,
                         .pressure = block.predictor_pressure};
    };
    place_bodies(flow, flow.time, BandNeeds{.moves = true});
    flow.bodies.measure_added_mass(dt, [&](std::vector<Pose> const& poses) {
      flow.poses.set(poses);
      for (auto const& block : flow.blocks) {
        block.predicted.fill(0);
        block.walls.forget_drag();
        block.walls.apply(
            stage_on(block), Acceleration<T, D>{},
            SourceTerm<T, D, End>{view_of(block, block.u, flow.time, block.pressure), {}});
      }
      solve_pressure(flow, stage_on, {.tolerance = 1e-4});
      // Loads are means over two stages, so those of a single stage count twice.
      auto loads = loads_of(flow, start_loads(flow), 2 * flow.problem.setup.density);
      for (auto const& block : flow.blocks) block.predictor_pressure.fill(0);
      return loads;
    });
    for (auto const& block : flow.blocks) block.walls.forget_drag();
  }
}

/// Sets the case's initial velocity, makes it agree with the sides and the bodies, and projects it.
/// A velocity that a program gives lies on the base grid, and is interpolated to the boxes.
template <class T, int D, class H>
void start_velocity(FlowState<T, D, H>& flow) {
  for (auto const& block : flow.blocks) {
    VelocityLaw<T, D> own = flow.problem.hooks.closures.initial_velocity;
    if (own && block.parent != nullptr)
      own = [&](auto const& u) { block.coupling->interpolate_faces(block.parent->u, u); };
    block.predicted.fill(0);
    set_initial_velocity(flow.problem.setup, block.grid, block.u, own);
    block.boundaries.impose(block.u, flow.time);
    if (block.parent != nullptr) impose_borders(*block.coupling, block.parent->u, block.u);
  }
  flow.ports.begin_step(flow.time, flow.time);
  renew_inertance(flow, 0, true,
                  [](auto const& block) { return Stage<T, D>{.next = block.predicted}; });
  PortStage const impulse{.progress = 1, .tau = 1, .time = flow.time, .impulsive = true};
  open_ports(flow, impulse);
  for (auto const& block : flow.blocks) block.walls.blend(block.u, Blend::velocity);
  // A port that is held at a pressure passes what this velocity drives through it unresisted.
  if (flow.ports.exist()) {
    pin_ports(flow, present<T, D, H>);
    auto const stage_on = projecting_velocity(flow);
    project(flow, stage_on);
    observe_ports(flow, stage_on);
    open_ports(flow, impulse);
    pin_ports(flow, stage_on);
  }
  // The first potential may be large, and the second pass takes out its round-off.
  project_new_velocity(flow, 2);
}

/// The pressure at the start is the one that projects the velocity's rate of change. Bodies and
/// sides enter with their mean acceleration over the first step dt, which is finite even if they
/// start with a jolt.
template <class T, int D, class H>
void start_pressure(FlowState<T, D, H>& flow, double dt) {
  double const time = flow.time;
  flow.ports.begin_step(time, time + dt);
  for (auto const p : {&Block<T, D, H>::predictor_pressure, &Block<T, D, H>::pressure}) {
    auto const stage_on = [&](Block<T, D, H> const& block) {
      return Stage<T, D>{.first = true,
                         .dt = 1,
                         .u = block.u,
                         .time = time,
                         .next = block.predicted,
                         .end = time,
                         .pressure = block.*p};
    };
    for (auto& block : flow.blocks) {
      FaceField<T, D> const& rate = block.predicted;
      auto const g = block.forcing.at(time).uniform;
      accelerate(block, {.base = block.u, .u = block.u, .next = rate, .mix = 0, .tau = 1, .g = g},
                 source_term(block, block.u, time, block.*p));
      apply_sides(block, stage_on(block), dt);
      if (block.parent != nullptr) impose_borders(*block.coupling, block.parent->predicted, rate);
    }
    flow.ports.choose({.progress = 0, .tau = dt, .time = time});
    PortValues const accelerations = flow.ports.accelerations();
    with_ports(flow, stage_on,
               [&](auto const& faces) { faces.blow(accelerations, accelerations); });
    for (auto const& block : flow.blocks) block.walls.blend(block.predicted, Blend::acceleration);
    with_ports(flow, stage_on, [&](auto const& faces) { faces.pin(accelerations); });
    // No steady state depends on this pressure, which takes many cycles in a porous sample.
    Setup const& setup = flow.problem.setup;
    require_convergence(solve_pressure(flow, stage_on,
                                       {.tolerance = setup.pressure_tolerance(),
                                        .reduction = setup.seeks_steady ? 0.02 : 0,
                                        .dilates = flow.ports.exist()}));
    observe_ports(flow, stage_on);
  }
  flow.ports.cancel_step();
  blow_ports(flow);
}

/// Gives a newly allocated flow its boxes, and its state at the start. `dt` is the length of the
/// first step.
template <class T, int D, class H>
void start_flow(FlowState<T, D, H>& flow, double dt) {
  Setup const& setup = flow.problem.setup;
  if (is_dual<T> &&
      (flow.ports.exist() || !setup.sections.empty() || setup.diffusion != Diffusion::explicitly)) {
    throw Error(Error::Kind::bad_input,
                "ports, sections and implicit diffusion carry no derivatives. Take them out, set "
                "numerics.diffusion = \"explicit\", or run without Dual numbers.");
  }
  arrange_blocks(flow, flow.refinement.first_patches());
  if (flow.bodies.has_free_bodies()) measure_added_mass(flow, dt);
  place_bodies(flow, flow.time + dt);
  flow.inflows.renew(flow.blocks, flow.time);
  start_velocity(flow);
  for (auto& block : flow.blocks) add_models(flow, block);
  flow.each_model([](auto& model, auto const& /*block*/) { model.start(); });
  renew_models(flow);
  start_pressure(flow, dt);
  measure(flow, 0);
  if (flow.bodies.has_free_bodies()) {
    // So far the free bodies were held still. Their first accelerations change the pressure.
    flow.bodies.release(dt, flow.diagnostics.loads);
    place_bodies(flow, flow.time + dt);
    start_pressure(flow, dt);
    measure(flow, 0);
  }
  if constexpr (!std::is_same_v<decltype(H::sources), End>) {
    for (auto const& block : flow.blocks) {
      flow.diagnostics.source =
          max(flow.diagnostics.source,
              largest_source(block.grid, source_term(block, block.u, flow.time, block.pressure)));
    }
  }
}

/// Measures a flow that a program has changed. The loads remain those of the last step.
template <class T, int D, class H>
void measure_changed_flow(FlowState<T, D, H>& flow) {
  flow.each_model([](auto& model, auto const& /*block*/) { model.velocity_changed(); });
  auto loads = std::move(flow.diagnostics.loads);
  measure_flow(flow, flow.diagnostics.pressure_cycles);
  flow.diagnostics.loads = std::move(loads);
  flow.energy.allow(flow.diagnostics);
}

/// Replaces the velocity of the base grid between two steps, except within solids, and measures the
/// flow again. The boxes take the same change, and so keep their detail. The pressure and the loads
/// remain those of the last step.
template <class T, int D, class H>
void change_velocity(FlowState<T, D, H>& flow, VelocityLaw<T, D> const& velocity) {
  for (auto const& block : flow.blocks) {
    Openness<T, D> const open = block.walls.band().open;
    if (block.parent == nullptr) {
      block.predicted.fill(0);
      velocity(block.predicted);
      replace_fluid_velocity(block.grid, open, block.predicted, block.u);
    } else {
      block.coupling->interpolate_faces(block.parent->predicted, block.predicted);
      add_fluid_velocity(block.grid, open, block.predicted, block.u);
    }
    block.boundaries.impose(block.u, flow.time);
    block.walls.blend(block.u, Blend::sides);
  }
  pin_ports(flow, present<T, D, H>);
  project_new_velocity(flow, 2);
  measure_changed_flow(flow);
}

/// Replaces a scalar on the base grid between two steps, and interpolates it to the boxes.
template <class T, int D, class H>
void change_scalar(FlowState<T, D, H>& flow, int scalar,
                   std::function<void(RawField const&)> const& fill) {
  Field<double, D> const values("new scalar", flow.base().grid);
  fill(raw_field(values));
  for (auto const& model : flow.base().models) model->set_scalar(scalar, values);
  measure_changed_flow(flow);
}

}  // namespace nuphar::detail
