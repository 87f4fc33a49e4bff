// The state of a flow, as plain structs. step.hpp advances it, start.hpp gives it its first values,
// sampling.hpp reads it for output, and serialize.hpp saves and restores it.
#pragma once

#include "nuphar/flow/boundaries.hpp"
#include "nuphar/flow/energy_watch.hpp"
#include "nuphar/flow/forcing.hpp"
#include "nuphar/flow/hooks.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/flow/projection.hpp"
#include "nuphar/immersed/scene_store.hpp"
#include "nuphar/immersed/walls.hpp"

namespace nuphar::detail {

/// What does not change during a run. T is float, double or a Dual of either, and H is the type of
/// the closures that a program has added.
template <class T, class H>
struct Problem {
  Setup const& setup;
  H hooks;
  T viscosity = hooks.viscosity.value_or(T(Real<T>(setup.viscosity)));
};

/// One uniform grid, with the fields on it and the operators that act on them. Pressures are stored
/// divided by the density and the spacing, so that a difference of two is an acceleration.
template <class T, int D, class H>
struct Block {
  Problem<T, H> const& problem;
  Grid<D> grid;
  std::int64_t moving_tiles;  ///< How many tiles the band of moving bodies has at the start.

  FaceField<T, D> u{"velocity", grid};
  FaceField<T, D> predicted{"predicted velocity", grid};  ///< The result of the predictor.
  Field<T, D> predictor_pressure{"pressure", grid};
  Field<T, D> pressure{"pressure", grid};  ///< The corrector's pressure, which output shows.

  Forcing<Real<T>, D> forcing{grid, problem.setup.acceleration};
  Boundaries<T, D, decltype(H::sides)> boundaries{grid, problem.setup, problem.hooks.sides};
  Projection<T, D> projection{grid, boundaries.open_sides(), moving_tiles};
  Walls<T, D> walls{grid, problem.viscosity, projection.box()};
  ScalarList scalars{};
  ModelList<T, D> models{};
};

template <class T, int D, class H>
struct FlowState {
  Problem<T, H> problem;
  double time;
  BodySystem bodies;
  double accelerations_since = 0;  ///< The bodies' accelerations are means since this time.
  SceneStore scene;                ///< Holds the bodies' shapes where kernels can read them.
  PoseStore<Wide<T>> poses;        ///< Holds the bodies' motions in the same way.
  Block<T, D, H> block;

  EnergyWatch energy;
  Diagnostics diagnostics;
  std::vector<LoadOf<Wide<T>>> loads;
  /// What output subtracts from the pressure. It is computed when output first asks for it.
  std::optional<Wide<T>> pressure_level;

  /// Allocates the fields, which are all zero.
  FlowState(Start const& start, H const& hooks)
      : problem{start.setup, hooks},
        time(start.setup.time.start),
        bodies(start.setup.grid, D, start.setup.bodies, start.survey.bodies,
               start.setup.surroundings(), time, start.first_step),
        scene(bodies.arrangement()),
        poses(hooks.motions),
        block{problem, partitioned(resized<D>(start.setup.grid)),
              bodies.moves() ? start.survey.band_tiles : 0},
        energy(start.setup, start.survey, !std::is_same_v<decltype(H::sources), End>) {}
  FlowState(FlowState const&) = delete;
  FlowState& operator=(FlowState const&) = delete;
};

/// Gives a velocity and a pressure of the block, in the form that programs and models read.
template <class T, int D, class H>
FlowView<T, D> view_of(Block<T, D, H> const& block, FaceField<T, D> const& u, double time,
                       Field<T, D> const& p, Wide<T> const& level = 0) {
  double const unit = block.problem.setup.density * block.grid.spacing;
  return {block.grid, u, time, p, level, unit, block.walls.band().open, block.scalars};
}

/// Gives the flow at its present time.
template <class T, int D, class H>
FlowView<T, D> view_of(FlowState<T, D, H>& flow) {
  auto const& block = flow.block;
  if (!flow.pressure_level)
    flow.pressure_level = block.projection.level(block.pressure, block.pressure);
  return view_of(block, block.u, flow.time, block.pressure, *flow.pressure_level);
}

/// Gives the bodies as kernels see them, with a program's own shapes in place.
template <class T, int D, class H>
auto scene_of(FlowState<T, D, H> const& flow) {
  return flow.scene.scene(CustomShapes<Wide<T>, D, decltype(H::shapes)>{flow.problem.hooks.shapes});
}

}  // namespace nuphar::detail
