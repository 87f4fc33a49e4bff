// A stage of a time step, and the projection that ends it.
#pragma once

#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/state.hpp"

namespace nuphar::detail {

/// The predictor, the corrector or a pass of an implicit step, on one block.
template <class T, int D>
struct Stage {
  bool first;                  ///< Whether this is the step's first.
  Real<T> dt;                  ///< The length of the whole step.
  FaceField<T, D> u;           ///< The velocity that the accelerations are computed from.
  double time;                 ///< The time at which that velocity holds.
  FaceField<T, D> next;        ///< The result.
  double end;                  ///< The time at which the result holds, which is the step's end.
  Field<T, D> known_pressure;  ///< The previous stage's pressure, for the walls and source terms.
  /// This stage's pressure. Its value from the last step is the first guess of the solve.
  Field<T, D> pressure;
  Real<T> span = 0;  ///< For an implicit pass, this is its tau.

  /// The time over which the stage's accelerations act.
  NUPHAR_INLINE Real<T> tau() const { return span > 0 ? span : (first ? dt : dt / 2); }
};

/// Gives a stage's fields on any block.
template <class T, int D, class H>
using StageOn = std::type_identity_t<std::function<Stage<T, D>(Block<T, D, H> const&)>>;

/// Solves for the pressure that takes the divergence out of a stage's result, and subtracts its
/// gradient. With `fill_sides`, it also fills the result's ghosts.
template <class T, int D, class H>
SolveReport solve_pressure(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on,
                           ProjectionGoal const& goal,
                           std::function<void()> const& fill_sides = {}) {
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
                     goal.dilates ? block.walls.band().dilatation : Dilatation<T, D>{},
                     fill_sides});
  }
  return flow.base().projection.project(parts, stage_on(flow.base()).tau(), goal);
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
SolveReport project(FlowState<T, D, H>& flow, StageOn<T, D, H> const& stage_on,
                    double reduction = 0) {
  Setup const& setup = flow.problem.setup;
  auto const& base = flow.base();
  // On a single grid, the ghosts are exchanged while the gradient is still being subtracted.
  std::function<void()> fill_sides;
  if (flow.blocks.size() == 1) {
    fill_sides = [&, stage = stage_on(base)] {
      base.boundaries.fill_sides(stage.next, base.walls.band(), stage.end);
    };
  }
  // Long steps towards a steady state would otherwise leave the flow into a dead end unsettled.
  bool const thorough = flow.is_implicit && setup.seeks_steady;
  SolveReport const report = solve_pressure(
      flow, stage_on,
      {setup.pressure_tolerance(), setup.reference_velocity, reduction, true, thorough},
      fill_sides);
  if (report.squeezed) refuse_squeeze(*report.squeezed, D);
  require_convergence(report);
  if (!fill_sides) fill_ghosts(flow, stage_on);
  // In a closed domain, the solve leaves out any net inflow. Once that nears the flow through a
  // single face at the largest speed, it is more than round-off, and the sides are checked.
  if (abs(report.imbalance) > report.scale / 2 && !flow.ports.exist()) {
    SideFlow const sides =
        base.boundaries.flow_through_sides(stage_on(base).next, base.walls.band());
    require_balance({sides.net_inflow, sides.gross});
  }
  return report;
}

/// Makes the corrector's pressure the predictor's too.
template <class T, int D, class H>
void copy_pressure(Block<T, D, H> const& block) {
  assign("copy pressure", block.grid.cells().grown(1), block.predictor_pressure, block.pressure);
}

template <class T, int D>
void copy_faces(Grid<D> const& grid, FaceField<T, D> const& from, FaceField<T, D> const& to) {
  assign(
      "copy faces", grid.cells().grown(ghosts), to,
      KOKKOS_LAMBDA(Index<D> I) { return vec<D>([&](auto j) { return from(I, j); }); });
}

}  // namespace nuphar::detail
