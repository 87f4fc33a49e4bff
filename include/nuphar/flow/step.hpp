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
// `step`, at the end of this file, is the whole of it. The functions before it are its phases.
// The boundary conditions are in side_conditions.hpp, and the models' interface is in model.hpp.
#pragma once

#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/divergence_check.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/momentum.hpp"
#include "nuphar/flow/state.hpp"

namespace nuphar::detail {

/// The predictor or the corrector.
template <class T, int D>
struct Stage {
  bool first;                  ///< Whether this is the predictor.
  Real<T> dt;                  ///< The length of the whole step.
  FaceField<T, D> u;           ///< The velocity that the accelerations are computed from.
  double time;                 ///< The time at which that velocity holds.
  FaceField<T, D> next;        ///< The result.
  double end;                  ///< The time at which the result holds, which is the step's end.
  Field<T, D> known_pressure;  ///< The previous stage's pressure, for the walls and source terms.
  /// This stage's pressure. Its value from the last step is the first guess of the solve.
  Field<T, D> pressure;

  /// The time over which the stage's accelerations act.
  NUPHAR_INLINE Real<T> tau() const { return first ? dt : dt / 2; }
};

/// Finds the faces that the bodies cover at the flow's time, and tells the projection what fraction
/// of each is left to the fluid. A body's acceleration is taken as the change of its velocity since
/// the time `since`, over that interval.
template <class T, int D, class H>
void place_bodies(FlowState<T, D, H>& flow, double since, BandNeeds const& needs) {
  auto& block = flow.block;
  flow.accelerations_since = since;
  if (int const count = static_cast<int>(flow.problem.setup.bodies.size()); count > 0) {
    flow.scene.update();
    flow.poses.set(flow.bodies.poses(), {{flow.time, since}});
    block.walls.measure(flow.bodies.arrangement(), count, scene_of(flow), flow.poses.data(), needs);
  }
  block.projection.set_openness(block.walls.band().open);
}

template <class T, int D, class H>
void place_bodies(FlowState<T, D, H>& flow, double since) {
  place_bodies(flow, since,
               {.deforms = flow.bodies.deforms(),
                .dilates = flow.bodies.dilates(),
                .since = since,
                .centres = !flow.problem.setup.scalars.empty()});
}

/// Gives the sum of a program's source terms, for the flow with this velocity and pressure.
template <class T, int D, class H>
SourceTerm<T, D, decltype(H::sources)> source_term(Block<T, D, H> const& block,
                                                   FaceField<T, D> const& u, double time,
                                                   Field<T, D> const& p) {
  return {view_of(block, u, time, p), block.problem.hooks.sources};
}

/// Applies f: convection, diffusion, the case's acceleration, source terms and the models' forces.
template <class T, int D, class H, class Source>
void accelerate(Block<T, D, H> const& block, MomentumUpdate<T, D> const& update,
                Source const& source) {
  auto const& problem = block.problem;
  if constexpr (std::is_same_v<decltype(H::limiters), End>) {
    ConvectionSchemes::with(problem.setup.convection, [&](auto scheme) {
      update_momentum(block.grid, problem.viscosity, update, source, scheme);
    });
  } else {
    update_momentum(block.grid, problem.viscosity, update, source, problem.hooks.limiters.closure);
  }
  block.forcing.add_field(update.next, update.tau);
  for (auto const& model : block.models)
    model->add_forces(update.u, update.next, update.tau, block.walls.band());
}

/// Sets a stage's velocity through the sides of the domain, and its pressure on the open ones. Only
/// start.hpp passes a `span`: it solves for the first pressure from the fluid's acceleration, and
/// so needs the mean acceleration of the sides over that time in place of their velocity.
template <class T, int D, class H>
void apply_sides(Block<T, D, H> const& block, Stage<T, D> const& stage, double span = 0) {
  auto const open = block.boundaries.open_rules(stage.u, stage.time, stage.tau(), stage.pressure);
  block.boundaries.impose(stage.next, stage.end, open, span);
  for (auto const& model : block.models)
    model->add_side_pressure(stage.pressure, block.walls.band());
}

/// Computes a stage's velocity before the projection. The fluid first moves as if there were no
/// bodies. Then the sides of the domain and the bodies' walls impose their velocities.
template <class T, int D, class H>
void advance_momentum(Block<T, D, H>& block, Stage<T, D> const& stage) {
  auto const& g = block.forcing.at(stage.time);
  auto const source = source_term(block, stage.u, stage.time, stage.known_pressure);
  // The result is (1 - mix) base + mix u + tau f(u). In the predictor, base and u are the same.
  accelerate(block,
             {.base = block.u,
              .u = stage.u,
              .next = stage.next,
              .mix = 0.5,
              .tau = stage.tau(),
              .g = g.uniform},
             source);
  apply_sides(block, stage);
  block.walls.apply(stage, g, source);
}

/// Solves for the pressure p that takes the divergence out of u in the time tau, and subtracts its
/// gradient from u. Throws if there is no such pressure.
template <class T, int D, class H>
SolveReport remove_divergence(Block<T, D, H>& block, FaceField<T, D> const& u, Field<T, D> const& p,
                              Real<T> tau) {
  Setup const& setup = block.problem.setup;
  SolveReport const report =
      block.projection.project(u, p, tau, setup.pressure_tolerance(), setup.reference_velocity,
                               block.walls.band().dilatation);
  if (report.squeezed) refuse_squeeze(*report.squeezed, D);
  require_convergence(report);
  // In a closed domain, the solve leaves out any net inflow. Once that nears the flow through a
  // single face at the largest speed, it is more than round-off, and the sides are checked.
  if (abs(report.imbalance) > report.scale / 2) {
    SideFlow const sides = block.boundaries.flow_through_sides(u);
    require_balance({sides.net_inflow, sides.gross});
  }
  return report;
}

/// Applies P to a stage's result, and fills its ghosts.
template <class T, int D, class H>
SolveReport project(Block<T, D, H>& block, Stage<T, D> const& stage) {
  SolveReport const report = remove_divergence(block, stage.next, stage.pressure, stage.tau());
  block.boundaries.fill_ghosts(stage.next, block.walls.band(), stage.end);
  return report;
}

/// Computes the means and maxima over the flow, for the history and the choice of the next step.
template <class T, int D, class H>
void measure_flow(FlowState<T, D, H>& flow, int pressure_cycles) {
  auto const& block = flow.block;
  Band<T, D> const band = block.walls.band();
  Diagnostics& result = flow.diagnostics;
  flow.pressure_level.reset();
  result = diagnose(block.grid, block.u, value_of(flow.problem.viscosity));
  result.pressure_cycles = pressure_cycles;
  for (auto const& model : block.models) model->after_step(band, result);
  // The motion of solids, and their change of volume, must not count as the fluid's.
  if (flow.bodies.moves()) discount_solid(block.grid, block.u, band, result);
  if (flow.bodies.dilates()) discount_dilatation(block.grid, block.u, band.dilatation, result);
}

/// Measures the flow, and the loads on the bodies.
template <class T, int D, class H>
void measure(FlowState<T, D, H>& flow, int pressure_cycles) {
  auto const& block = flow.block;
  measure_flow(flow, pressure_cycles);
  if (flow.problem.setup.bodies.empty()) return;
  // Loads are taken relative to this constant in the pressure, which a closed domain leaves free.
  auto const level = block.projection.level(block.predictor_pressure, block.pressure);
  flow.loads = block.walls.loads(block.predictor_pressure, block.pressure, level,
                                 flow.problem.setup.density);
  for (auto const& load : flow.loads) {
    flow.diagnostics.loads.push_back({values_of(load.force), values_of(load.moment),
                                      values_of(load.pressure_force),
                                      values_of(load.pressure_moment)});
  }
}

/// Advances the flow by one step, to the time `end`. The Stepper in stepper.hpp chooses that time.
template <class T, int D, class H>
void step(FlowState<T, D, H>& flow, double end) {
  auto& block = flow.block;
  double const begin = flow.time;
  auto const dt = Real<T>(end - begin);

  for (auto const& model : block.models) model->before_step([&] { return view_of(flow); }, end);

  // Both stages see the bodies where they are at the end of the step. Free bodies move under the
  // loads of the step before.
  flow.time = end;
  if (flow.bodies.moves()) {
    flow.bodies.advance(end, flow.diagnostics.loads);
    place_bodies(flow, begin);
  }

  Stage<T, D> const predictor{.first = true,
                              .dt = dt,
                              .u = block.u,
                              .time = begin,
                              .next = block.predicted,
                              .end = end,
                              .known_pressure = block.pressure,
                              .pressure = block.predictor_pressure};
  advance_momentum(block, predictor);
  SolveReport const first_solve = project(block, predictor);

  // Varying viscosities follow the predicted velocity here, and scalars take their whole step.
  for (auto const& model : block.models)
    model->between_stages(end, end - begin, flow.diagnostics.outgoing_speed, block.walls.band());

  Stage<T, D> const corrector{.first = false,
                              .dt = dt,
                              .u = block.predicted,
                              .time = end,
                              .next = block.u,
                              .end = end,
                              .known_pressure = block.predictor_pressure,
                              .pressure = block.pressure};
  advance_momentum(block, corrector);
  SolveReport const second_solve = project(block, corrector);

  measure(flow, first_solve.cycles + second_solve.cycles);
  // A flow whose divergence or energy has run away must not pass for a solution.
  require_solved(block, flow.diagnostics, second_solve);
  flow.energy.check(flow.diagnostics, end - begin);
}

}  // namespace nuphar::detail
