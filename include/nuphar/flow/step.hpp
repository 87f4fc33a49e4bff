// One time step of the incompressible Navier-Stokes equations, by Heun's method. With f(u) for all
// accelerations other than the pressure's, and P for the projection onto fields with no divergence:
//
//   predictor:  predicted = P(u + dt f(u))
//   corrector:  u         = P((u + predicted) / 2 + dt / 2 f(predicted))
//
// The grid is staggered: each component of the velocity lies on the faces across its own axis, and
// the pressure lies at the centres of the cells. T is the type of number, D the dimension, and H
// holds a user's extensions, in which the type `End` marks a kind that the user has not supplied.
//
// The flow has one block of fields for the base grid, and one for each box that refines it. All
// take the same step, and one projection joins them. borders.hpp has what happens between them.
//
// `step`, at the end of this file, is the whole of it. The functions before it are its phases,
// and stage.hpp has the projection. implicit_step.hpp has the other kind of step.
// The boundary conditions are in side_conditions.hpp, and the models' interface is in model.hpp.
#pragma once

#include "nuphar/flow/borders.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/divergence_check.hpp"
#include "nuphar/flow/momentum.hpp"
#include "nuphar/flow/port_stages.hpp"

namespace nuphar::detail {

/// Tells a block's projection what fraction of each face is left to the fluid.
template <class T, int D, class H>
void weigh_by_openness(Block<T, D, H>& block) {
  bool const lasting =
      !block.walls.band().moves && block.problem.setup.diffusion == Diffusion::explicitly;
  block.projection.set_openness(block.walls.band().open, block.walls.around_band(), lasting,
                                block.walls_on_borders);
  if (block.implicit) block.implicit->mobility_step = 0;
}

/// Finds the faces that the bodies cover at the flow's time. A body's acceleration is taken as the
/// change of its velocity since the time `since`, over that interval.
template <class T, int D, class H>
void place_bodies(FlowState<T, D, H>& flow, double since, BandNeeds const& needs) {
  flow.accelerations_since = since;
  if (int const count = static_cast<int>(flow.problem.setup.bodies.size()); count > 0) {
    flow.scene.update();
    flow.poses.set(flow.bodies.poses(), {{flow.time, since}});
    flow.from_finest([&](Block<T, D, H>& block) {
      block.walls.measure(flow.bodies.arrangement(), count, scene_of(flow, block),
                          flow.poses.data(), needs);
      block.walls_on_borders = flow.bodies.arrangement().reaches_borders(block.patch);
      if (block.patch.covered.empty()) return;
      block.walls.take_openness(block.predicted, [&] {
        for (auto const& box : flow.blocks) {
          if (box.parent != &block) continue;
          if (box.walls_on_borders) seal_borders(*box.coupling, block.predicted, box.walls.band());
          box.coupling->restrict_faces(box.walls.band().open, block.predicted);
        }
      });
    });
  }
  for (auto& block : flow.blocks) weigh_by_openness(block);
  place_ports(flow);
}

template <class T, int D, class H>
void place_bodies(FlowState<T, D, H>& flow, double since, bool follows = false) {
  place_bodies(flow, since,
               {.deforms = flow.bodies.deforms() || flow.ports.exist(),
                .dilates = flow.bodies.dilates() || flow.ports.exist(),
                .has_ports = flow.ports.exist(),
                .since = since,
                .centres = !flow.problem.setup.scalars.empty(),
                .moves = flow.bodies.moves(),
                .follows = follows});
}

/// Gives the sum of a program's source terms, for the flow with this velocity and pressure.
template <class T, int D, class H>
SourceTerm<T, D, decltype(H::sources)> source_term(Block<T, D, H> const& block,
                                                   FaceField<T, D> const& u, double time,
                                                   Field<T, D> const& p) {
  return {view_of(block, u, time, p), block.problem.hooks.sources};
}

/// Calls use(scheme) with the case's convection scheme, or with a program's own.
template <class T, class H>
void with_scheme(Problem<T, H> const& problem, auto const& use) {
  if constexpr (std::is_same_v<decltype(H::limiters), End>) {
    ConvectionSchemes::with(problem.setup.convection, use);
  } else {
    use(problem.hooks.limiters.closure);
  }
}

/// Applies convection, diffusion, the uniform acceleration and source terms. A GPU saves a pass
/// over memory by also taking the stress of the first model, and that model is then returned.
template <class T, int D, class H, class Source, class Scheme>
Model<T, D> const* apply_fluxes(Block<T, D, H> const& block, MomentumUpdate<T, D> const& update,
                                Source const& source, Scheme const& scheme) {
  auto const factor = Real<T>(2 / block.grid.spacing);
  MomentumFlux<T, Scheme> const flux{factor * block.problem.viscosity, scheme};
  if constexpr (on_gpu && can_march<T, D>) {
    if (auto const nu = block.models.empty() ? std::nullopt : block.models[0]->stress_viscosity()) {
      update_momentum(block.grid, update, source, StressedFlux<T, D, Scheme>{flux, {*nu}, factor});
      return block.models[0].get();
    }
  }
  update_momentum(block.grid, update, source, flux);
  return nullptr;
}

/// Applies f: convection, diffusion, the case's acceleration, source terms and the models' forces.
template <class T, int D, class H, class Source>
void accelerate(Block<T, D, H> const& block, MomentumUpdate<T, D> const& update,
                Source const& source) {
  Model<T, D> const* applied = nullptr;
  with_scheme(block.problem, [&]<class Scheme>(Scheme const& scheme) {
    applied = apply_fluxes(block, update, source, scheme);
    if constexpr (!requires { Scheme::damps; }) damp_borders(block.patch, update, scheme);
  });
  block.forcing.add_field(update.next, update.tau);
  for (auto const& model : block.models) {
    if (model.get() != applied)
      model->add_forces(update.u, update.next, update.tau, block.walls.band());
  }
}

/// Sets a stage's velocity through the sides of the domain, and its pressure on the open ones. Only
/// start.hpp passes a `span`: it solves for the first pressure from the fluid's acceleration, and
/// so needs the mean acceleration of the sides over that time in place of their velocity.
template <class T, int D, class H>
void apply_sides(Block<T, D, H> const& block, Stage<T, D> const& stage, double span = 0) {
  auto const open = block.boundaries.open_rules(stage.u, stage.time, stage.tau(), stage.pressure,
                                                block.problem.pressure_datum);
  block.boundaries.impose(stage.next, stage.end, open, span);
  for (auto const& model : block.models)
    model->add_side_pressure(stage.pressure, block.walls.band());
}

/// Computes a stage's velocity before the projection. The fluid first moves as if there were no
/// bodies, with the velocities that the sides of the domain and the boxes' parents impose. Then the
/// bodies' walls impose theirs.
template <class T, int D, class H>
void advance_momentum(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on,
                      PortStage const& ports) {
  for (auto& block : flow.blocks) {
    Stage<T, D> const stage = stage_on(block);
    // The result is (1 - mix) base + mix u + tau f(u). In the predictor, base and u are the same.
    accelerate(block,
               {.base = block.u,
                .u = stage.u,
                .next = stage.next,
                .mix = 0.5,
                .tau = stage.tau(),
                .g = block.forcing.at(stage.time).uniform},
               source_term(block, stage.u, stage.time, stage.known_pressure));
    with_scheme(flow.problem, [&](auto const& scheme) { block.walls.convect(stage, scheme); });
    apply_sides(block, stage);
    if (block.parent == nullptr) continue;
    impose_borders(*block.coupling, stage_on(*block.parent).next, stage.next,
                   block.walls.band().open, stage.u);
  }
  open_ports(flow, ports);
  for (auto& block : flow.blocks) {
    Stage<T, D> const stage = stage_on(block);
    block.walls.apply(stage, block.forcing.latest(),
                      source_term(block, stage.u, stage.time, stage.known_pressure));
  }
  pin_ports(flow, stage_on);
}

/// Computes the means and maxima over the flow, for the history and the choice of the next step.
template <class T, int D, class H>
void measure_flow(FlowState<T, D, H>& flow, int pressure_cycles) {
  flow.pressure_level.reset();
  std::vector<std::vector<Pending<8, 6>>> started;
  for (auto const& block : flow.blocks) started.push_back(start_diagnosis(block.patch, block.u));
  // The models launch their work while those sums are under way.
  std::vector<Diagnostics> parts(flow.blocks.size());
  for (std::size_t n = 0; auto const& block : flow.blocks) {
    Band<T, D> const band = block.walls.band();
    Diagnostics& own = parts[n];
    for (auto const& model : block.models) model->after_step(band, own);
    diagnose(block.patch, started[n++], value_of(flow.problem.viscosity), own);
    // The motion of solids, and their change of volume, must not count as the fluid's.
    if (flow.bodies.moves()) discount_solid(block.patch, block.u, band, own);
    if (flow.bodies.dilates() || flow.ports.exist())
      discount_dilatation(block.patch, block.u, band.dilatation, own);
  }
  flow.diagnostics = joined(flow.patches, parts, flow.problem.setup.finest_level());
  flow.diagnostics.pressure_cycles = pressure_cycles;
}

/// Starts to sum the loads on the bodies over the last step, on each block.
template <class T, int D, class H>
std::vector<KernelResults> start_loads(FlowState<T, D, H>& flow) {
  // Loads are taken relative to this constant in the pressure, which a closed domain leaves free.
  auto const level = flow.level_with(flow.base().predictor_pressure);
  std::vector<KernelResults> started;
  for (auto const& block : flow.blocks) {
    started.push_back(
        block.walls.start_loads(block.predictor_pressure, block.pressure, block.from_base(level)));
  }
  return started;
}

/// Gives those loads, in a fluid of this density.
template <class T, int D, class H>
std::vector<LoadOf<Wide<T>>> loads_of(FlowState<T, D, H> const& flow,
                                      std::vector<KernelResults> const& started, double density) {
  std::vector<LoadOf<Wide<T>>> loads(flow.problem.setup.bodies.size());
  for (auto sums = started.begin(); auto const& block : flow.blocks) {
    auto const own = block.walls.loads(*sums++, density);
    for (std::size_t n = 0; n < loads.size(); ++n) loads[n] += own[n];
  }
  return loads;
}

/// Measures the flow, and the loads on the bodies.
template <class T, int D, class H>
void measure(FlowState<T, D, H>& flow, int pressure_cycles) {
  if (flow.problem.setup.bodies.empty()) return measure_flow(flow, pressure_cycles);
  auto const started = start_loads(flow);
  measure_flow(flow, pressure_cycles);
  flow.loads = loads_of(flow, started, flow.problem.setup.density);
  for (auto const& load : flow.loads) {
    flow.diagnostics.loads.push_back({values_of(load.force), values_of(load.moment),
                                      values_of(load.pressure_force),
                                      values_of(load.pressure_moment)});
  }
}

/// Takes the time to `end`, and the bodies with it. All stages see the bodies where they are at the
/// end of the step. Free bodies move under the loads of the step before.
template <class T, int D, class H>
void start_step(FlowState<T, D, H>& flow, double end) {
  flow.each_model([&](auto& model, auto const& block) {
    model.before_step([&] { return view_of(flow, block); }, end);
  });
  double const begin = std::exchange(flow.time, end);
  flow.ports.begin_step(begin, end);
  if (flow.bodies.moves()) {
    flow.bodies.advance(end, flow.diagnostics.loads);
    place_bodies(flow, begin, /*follows=*/true);
  }
  flow.inflows.renew(flow.blocks, end);
}

/// Lets varying viscosities follow the predicted velocity, and scalars take their whole step.
template <class T, int D, class H>
void advance_models(FlowState<T, D, H>& flow, double begin) {
  flow.each_model([&](auto& model, auto const& block) {
    model.between_stages(flow.time, flow.time - begin, flow.diagnostics.outgoing_speed,
                         block.walls.band());
  });
}

template <class T, int D, class H>
void finish_step(FlowState<T, D, H>& flow, double begin, int cycles,
                 SolveReport const& last_solve) {
  flow.ports.end_step();
  measure(flow, cycles);
  // A flow whose divergence or energy has run away must not pass for a solution.
  require_solved(flow, last_solve);
  flow.energy.check(flow.diagnostics, begin, flow.time);
}

/// Advances the flow by one step, to the time `end`. The Stepper in stepper.hpp chooses that time.
template <class T, int D, class H>
void step(FlowState<T, D, H>& flow, double end) {
  double const begin = flow.time;
  auto const dt = Real<T>(end - begin);
  start_step(flow, end);
  flow.last_implicit_step = 0;
  for (auto& block : flow.blocks) {
    if (block.implicit && block.implicit->mobility_step > 0) weigh_by_openness(block);
  }

  auto const predictor = [&](Block<T, D, H> const& block) {
    return Stage<T, D>{.first = true,
                       .dt = dt,
                       .u = block.u,
                       .time = begin,
                       .next = block.predicted,
                       .end = end,
                       .known_pressure = block.pressure,
                       .pressure = block.predictor_pressure};
  };
  renew_inertance(flow, 0, false, predictor);
  advance_momentum(flow, predictor, {.progress = 0, .tau = end - begin, .time = begin});
  SolveReport const first_solve = project(flow, predictor);
  observe_ports(flow, predictor);

  advance_models(flow, begin);

  auto const corrector = [&](Block<T, D, H> const& block) {
    return Stage<T, D>{.first = false,
                       .dt = dt,
                       .u = block.predicted,
                       .time = end,
                       .next = block.u,
                       .end = end,
                       .known_pressure = block.predictor_pressure,
                       .pressure = block.pressure};
  };
  advance_momentum(flow, corrector, {.progress = 0.5, .tau = (end - begin) / 2, .time = end});
  SolveReport const second_solve = project(flow, corrector);
  observe_ports(flow, corrector);

  finish_step(flow, begin, first_solve.cycles + second_solve.cycles, second_solve);
}

}  // namespace nuphar::detail
