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
// `step`, at the end of this file, is the whole of it. The functions before it are its phases.
// The boundary conditions are in side_conditions.hpp, and the models' interface is in model.hpp.
#pragma once

#include "nuphar/flow/borders.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/divergence_check.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/momentum.hpp"
#include "nuphar/flow/state.hpp"

namespace nuphar::detail {

/// The predictor or the corrector, on one block.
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

/// Gives a stage's fields on any block.
template <class T, int D, class H>
using StageOn = std::type_identity_t<std::function<Stage<T, D>(Block<T, D, H> const&)>>;

/// Finds the faces that the bodies cover at the flow's time, and tells the projection what fraction
/// of each is left to the fluid. A body's acceleration is taken as the change of its velocity since
/// the time `since`, over that interval.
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
  for (auto& block : flow.blocks) block.projection.set_openness(block.walls.band().open);
}

template <class T, int D, class H>
void place_bodies(FlowState<T, D, H>& flow, double since, bool follows = false) {
  place_bodies(flow, since,
               {.deforms = flow.bodies.deforms(),
                .dilates = flow.bodies.dilates(),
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

/// Applies f: convection, diffusion, the case's acceleration, source terms and the models' forces.
template <class T, int D, class H, class Source>
void accelerate(Block<T, D, H> const& block, MomentumUpdate<T, D> const& update,
                Source const& source) {
  with_scheme(block.problem, [&]<class Scheme>(Scheme const& scheme) {
    update_momentum(block.grid, block.problem.viscosity, update, source, scheme);
    if constexpr (!requires { Scheme::damps; }) damp_borders(block.patch, update, scheme);
  });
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
/// bodies, with the velocities that the sides of the domain and the boxes' parents impose. Then the
/// bodies' walls impose theirs.
template <class T, int D, class H>
void advance_momentum(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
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
  for (auto& block : flow.blocks) {
    Stage<T, D> const stage = stage_on(block);
    block.walls.apply(stage, block.forcing.latest(),
                      source_term(block, stage.u, stage.time, stage.known_pressure));
  }
}

/// Solves for the pressure that takes the divergence out of a stage's result, and subtracts its
/// gradient. With `dilates`, the bodies' dilatation stays in. Projection::project has the rest.
template <class T, int D, class H>
SolveReport solve_pressure(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on,
                           double tolerance, std::optional<double> speed = {},
                           bool dilates = false) {
  // On a border, it is the box's walls that count, and not its parent's.
  flow.from_finest([&](Block<T, D, H> const& block) {
    if (block.walls_on_borders)
      block.coupling->restrict_faces(stage_on(block).next, stage_on(*block.parent).next);
  });
  std::vector<Projected<T, D>> parts;
  for (auto& block : flow.blocks) {
    Stage<T, D> const stage = stage_on(block);
    parts.push_back({block.projection, block.patch, block.coupling ? &*block.coupling : nullptr,
                     stage.next, stage.pressure,
                     dilates ? block.walls.band().dilatation : Dilatation<T, D>{}});
  }
  return flow.base().projection.project(parts, stage_on(flow.base()).tau(), tolerance, speed);
}

/// Makes a stage's result agree between the blocks, and fills its ghosts.
template <class T, int D, class H>
void fill_ghosts(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
  flow.from_finest([&](Block<T, D, H> const& block) {
    Stage<T, D> const stage = stage_on(block);
    if (block.parent != nullptr) {
      block.coupling->restrict_faces(stage.next, stage_on(*block.parent).next);
      block.coupling->fill_face_ghosts(stage.next);
    }
    block.boundaries.fill_ghosts(stage.next, block.walls.band(), stage.end);
  });
}

/// Applies P to a stage's result, and fills its ghosts. Throws if no pressure can do that.
template <class T, int D, class H>
SolveReport project(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on) {
  Setup const& setup = flow.problem.setup;
  SolveReport const report =
      solve_pressure(flow, stage_on, setup.pressure_tolerance(), setup.reference_velocity, true);
  if (report.squeezed) refuse_squeeze(*report.squeezed, D);
  require_convergence(report);
  fill_ghosts(flow, stage_on);
  // In a closed domain, the solve leaves out any net inflow. Once that nears the flow through a
  // single face at the largest speed, it is more than round-off, and the sides are checked.
  if (abs(report.imbalance) > report.scale / 2) {
    auto const& base = flow.base();
    SideFlow const sides = base.boundaries.flow_through_sides(stage_on(base).next, base.walls.band());
    require_balance({sides.net_inflow, sides.gross});
  }
  return report;
}

/// Computes the means and maxima over the flow, for the history and the choice of the next step.
template <class T, int D, class H>
void measure_flow(FlowState<T, D, H>& flow, int pressure_cycles) {
  flow.pressure_level.reset();
  std::vector<Diagnostics> parts;
  for (auto const& block : flow.blocks) {
    Band<T, D> const band = block.walls.band();
    Diagnostics& own =
        parts.emplace_back(diagnose(block.patch, block.u, value_of(flow.problem.viscosity)));
    for (auto const& model : block.models) model->after_step(band, own);
    // The motion of solids, and their change of volume, must not count as the fluid's.
    if (flow.bodies.moves()) discount_solid(block.patch, block.u, band, own);
    if (flow.bodies.dilates()) discount_dilatation(block.patch, block.u, band.dilatation, own);
  }
  flow.diagnostics = joined(flow.patches, parts, flow.problem.setup.finest_level());
  flow.diagnostics.pressure_cycles = pressure_cycles;
}

/// Gives the loads on the bodies over the last step, in a fluid of this density.
template <class T, int D, class H>
std::vector<LoadOf<Wide<T>>> loads_of(FlowState<T, D, H>& flow, double density) {
  // Loads are taken relative to this constant in the pressure, which a closed domain leaves free.
  auto const& base = flow.base();
  auto const level = base.projection.level(base.predictor_pressure, base.pressure);
  std::vector<LoadOf<Wide<T>>> loads(flow.problem.setup.bodies.size());
  for (auto const& block : flow.blocks) {
    auto const own = block.walls.loads(block.predictor_pressure, block.pressure,
                                       block.from_base(level), density);
    for (std::size_t n = 0; n < loads.size(); ++n) loads[n] += own[n];
  }
  return loads;
}

/// Measures the flow, and the loads on the bodies.
template <class T, int D, class H>
void measure(FlowState<T, D, H>& flow, int pressure_cycles) {
  measure_flow(flow, pressure_cycles);
  if (flow.problem.setup.bodies.empty()) return;
  flow.loads = loads_of(flow, flow.problem.setup.density);
  for (auto const& load : flow.loads) {
    flow.diagnostics.loads.push_back({values_of(load.force), values_of(load.moment),
                                      values_of(load.pressure_force),
                                      values_of(load.pressure_moment)});
  }
}

/// Advances the flow by one step, to the time `end`. The Stepper in stepper.hpp chooses that time.
template <class T, int D, class H>
void step(FlowState<T, D, H>& flow, double end) {
  double const begin = flow.time;
  auto const dt = Real<T>(end - begin);

  flow.each_model([&](auto& model, auto const& block) {
    model.before_step([&] { return view_of(flow, block); }, end);
  });

  // Both stages see the bodies where they are at the end of the step. Free bodies move under the
  // loads of the step before.
  flow.time = end;
  if (flow.bodies.moves()) {
    flow.bodies.advance(end, flow.diagnostics.loads);
    place_bodies(flow, begin, /*follows=*/true);
  }
  flow.inflows.renew(flow.blocks, end);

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
  advance_momentum(flow, predictor);
  SolveReport const first_solve = project(flow, predictor);

  // Varying viscosities follow the predicted velocity here, and scalars take their whole step.
  flow.each_model([&](auto& model, auto const& block) {
    model.between_stages(end, end - begin, flow.diagnostics.outgoing_speed, block.walls.band());
  });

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
  advance_momentum(flow, corrector);
  SolveReport const second_solve = project(flow, corrector);

  measure(flow, first_solve.cycles + second_solve.cycles);
  // A flow whose divergence or energy has run away must not pass for a solution.
  require_solved(flow, second_solve);
  flow.energy.check(flow.diagnostics, begin, end);
}

}  // namespace nuphar::detail
