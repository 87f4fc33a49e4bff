// The state of a flow, as plain structs. step.hpp advances it, start.hpp gives it its first values,
// sampling.hpp reads it for output, and serialize.hpp saves and restores it.
#pragma once

#include <list>

#include "nuphar/flow/block_parts.hpp"
#include "nuphar/flow/boundaries.hpp"
#include "nuphar/flow/energy_watch.hpp"
#include "nuphar/flow/forcing.hpp"
#include "nuphar/flow/hooks.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/flow/projection.hpp"
#include "nuphar/flow/turbulent_inflow.hpp"
#include "nuphar/immersed/scene_store.hpp"
#include "nuphar/immersed/walls.hpp"

namespace nuphar::detail {

/// What does not change during a run. T is float, double or a Dual of either, and H is the type of
/// the closures that a program has added.
template <class T, class H>
struct Problem {
  Setup const& setup;
  H hooks;
  double pressure_datum;  ///< The stored pressures leave this out.
  T viscosity = hooks.viscosity.value_or(T(Real<T>(setup.viscosity)));
  Ambient ambient{setup};
};

/// One patch of the grid, with the fields on it and the operators that act on them. Pressures are
/// stored divided by the density and the spacing, so that a difference of two is an acceleration.
template <class T, int D, class H>
struct Block {
  Problem<T, H> const& problem;
  Patch patch;
  /// How many tiles the band of moving bodies has at the start, if the grid is not refined.
  std::int64_t moving_tiles;
  Grid<D> grid = partitioned(resized<D>(patch.grid));
  Block* parent = nullptr;                   ///< The base grid has none.
  std::optional<Coupling<T, D>> coupling{};  ///< It links a box to its parent.
  bool walls_on_borders = false;             ///< Whether a body may reach the box's borders.

  FaceField<T, D> u{"velocity", grid};
  FaceField<T, D> predicted{"predicted velocity", grid};  ///< The result of the predictor.
  Field<T, D> predictor_pressure{"pressure", grid};
  Field<T, D> pressure{"pressure", grid};  ///< The corrector's pressure, which output shows.

  Forcing<Real<T>, D> forcing{grid, problem.setup.acceleration};
  Boundaries<T, D, decltype(H::sides)> boundaries{grid, patch.borders, problem.setup,
                                                  problem.ambient, problem.hooks.sides};
  std::array<SideEddies<Real<T>, D>, 6> eddies{};  ///< Only turbulent inflows use theirs.
  Projection<T, D> projection{patch, grid, boundaries.open_sides(), moving_tiles};
  Walls<T, D> walls{patch, grid, problem.viscosity, projection.box(),
                    problem.setup.modelled_roughness()};
  // These two are made when they are first needed.
  std::optional<ImplicitFields<T, D>> implicit{};
  std::shared_ptr<DiffusionGrid<T, D>> diffusion{};
  ScalarList scalars{};
  ModelList<T, D> models{};

  Block(Problem<T, H> const& of, Patch place, std::int64_t tiles = 0)
      : problem(of), patch(std::move(place)), moving_tiles(tiles) {}
  Block(Block const&) = delete;
  Block& operator=(Block const&) = delete;

  /// Converts a pressure of the base grid to the units of this block.
  Wide<T> from_base(Wide<T> const& p) const { return p * double(1 << patch.level); }
};

template <class T, int D, class H>
struct FlowState {
  Problem<T, H> problem;
  double time;
  BodySystem bodies;
  double accelerations_since = 0;  ///< The bodies' accelerations are means since this time.
  SceneStore scene;                ///< Holds the bodies' shapes where kernels can read them.
  PoseStore<Wide<T>> poses;        ///< Holds the bodies' motions in the same way.
  Refinement const& refinement;
  Patches patches;
  std::list<Block<T, D, H>> blocks;  ///< There is one for each patch, in their order.
  TurbulentInflows<T, D> inflows{problem.setup};
  PortFlows ports;
  bool is_implicit = false;       ///< Whether the present step, or else the last one, is implicit.
  double last_implicit_step = 0;  ///< The length of the last step, if the next can go on from it.

  EnergyWatch energy;
  Diagnostics diagnostics;
  std::vector<LoadOf<Wide<T>>> loads;
  /// What output subtracts from the pressure. It is computed when output first asks for it.
  std::optional<Wide<T>> pressure_level;

  /// Allocates the fields of the base grid, which are all zero. regrid.hpp adds the boxes.
  FlowState(Start const& start, H const& hooks)
      : problem{start.setup, hooks, start.survey.pressure_datum},
        time(start.setup.time.start),
        bodies(start.setup.grid, D, start.setup.bodies, start.survey.bodies,
               start.setup.surroundings(), time, start.first_step),
        scene(bodies.arrangement()),
        poses(hooks.motions),
        refinement(start.survey.refinement),
        ports(start.setup, start.survey.ports),
        energy(start.setup, start.survey, !std::is_same_v<decltype(H::sources), End>) {
    bool const counts = bodies.moves() && start.setup.refines.empty();
    blocks.emplace_back(problem, refinement.first_patches()[0],
                        counts ? start.survey.bands[0].tiles : 0);
  }
  FlowState(FlowState const&) = delete;
  FlowState& operator=(FlowState const&) = delete;

  Block<T, D, H>& base() { return blocks.front(); }
  Block<T, D, H>& block(int patch) { return *std::next(blocks.begin(), patch); }

  /// The pressure in the case's units that the base grid stores as 1.
  double pressure_unit() const { return problem.setup.density * problem.setup.grid.spacing; }

  /// Gives what output subtracts from the mean of the corrector's pressure and another.
  Wide<T> level_with(Field<T, D> const& other) {
    if (auto const level = ports.level()) return *level / pressure_unit();
    return base().projection.level(other, base().pressure) -
           problem.pressure_datum / pressure_unit();
  }

  /// Calls visit(block) for each block, so that a parent comes after its boxes.
  void from_finest(auto const& visit) { std::for_each(blocks.rbegin(), blocks.rend(), visit); }

  /// Calls visit(model, block) for the first model of each block, then for the second, and so on.
  void each_model(auto const& visit) {
    for (std::size_t n = 0; n < base().models.size(); ++n) {
      for (auto& block : blocks) {
        if (n < block.models.size()) visit(*block.models[n], block);
      }
    }
  }
};

/// Gives a velocity and a pressure of the block, in the form that programs and models read.
template <class T, int D, class H>
FlowView<T, D> view_of(Block<T, D, H> const& block, FaceField<T, D> const& u, double time,
                       Field<T, D> const& p, Wide<T> const& level = 0) {
  double const unit = block.problem.setup.density * block.grid.spacing;
  return {block.grid, u, time, p, level, unit, block.walls.band().open, block.scalars};
}

/// Gives one block of the flow at its present time.
template <class T, int D, class H>
FlowView<T, D> view_of(FlowState<T, D, H>& flow, Block<T, D, H> const& block) {
  if (!flow.pressure_level) flow.pressure_level = flow.level_with(flow.base().pressure);
  return view_of(block, block.u, flow.time, block.pressure, block.from_base(*flow.pressure_level));
}

/// Gives the bodies as a block's kernels see them, with a program's own shapes in place.
template <class T, int D, class H>
auto scene_of(FlowState<T, D, H> const& flow, Block<T, D, H> const& block) {
  return flow.scene.scene(CustomShapes<Wide<T>, D, decltype(H::shapes)>{flow.problem.hooks.shapes},
                          block.patch.level);
}

}  // namespace nuphar::detail
