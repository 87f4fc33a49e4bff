// Makes the blocks of a refined grid, and makes them anew when boxes follow their bodies. A new box
// takes its values from the old boxes of its level, and where there were none, from its parent.
#pragma once

#include "nuphar/flow/migration.hpp"
#include "nuphar/flow/step.hpp"

namespace nuphar::detail {

template <class T, int D, class H>
void add_models(FlowState<T, D, H>& flow, Block<T, D, H>& block) {
  if (!flow.problem.setup.has_models()) return;
  if constexpr (is_dual<T>) {
    throw Error(Error::Kind::bad_input,
                "scalars, turbulence, statistics, tracers and a viscosity from a closure carry no "
                "derivatives. Take them out, or run without Dual numbers.");
  } else {
    auto const all_blocks = [&flow] {
      std::vector<BlockView<T, D>> all;
      for (auto const& own : flow.blocks)
        all.push_back({own.patch, own.u, own.walls.band(), own.models, own.walls_on_borders});
      return all;
    };
    block.models = make_models<T, D>(
        {.setup = block.problem.setup,
         .patch = block.patch,
         .grid = block.grid,
         .coupling = block.coupling,
         .blocks = all_blocks,
         .bodies = flow.bodies,
         .u = block.u,
         .predicted = block.predicted,
         .scratch = block.projection.scratch(),
         .closures = block.problem.hooks.closures,
         .time = flow.time,
         .view = [&block](FaceField<T, D> const& u,
                          double time) { return view_of(block, u, time, block.pressure); },
         .scalars = block.scalars,
         .ports = flow.ports,
         .is_implicit = flow.is_implicit,
         .diffusion = block.diffusion});
    for (auto const& model : block.models) {
      if (auto const viscosity = model->viscosity_at_walls()) block.walls.add_viscosity(*viscosity);
    }
  }
}

template <class T, int D, class H>
void renew_models(FlowState<T, D, H>& flow) {
  flow.each_model([](auto& model, auto const& block) { model.renew(block.walls.band()); });
}

template <class T, int D, class H>
struct ChangedBlocks {
  std::list<Block<T, D, H>> old;       ///< These are no longer part of the flow.
  std::vector<Block<T, D, H>*> fresh;  ///< These are new, and all their fields are zero.
};

/// Gives the flow a block for each of some patches. It keeps the blocks whose cells stay the same.
template <class T, int D, class H>
ChangedBlocks<T, D, H> arrange_blocks(FlowState<T, D, H>& flow, Patches const& patches) {
  ChangedBlocks<T, D, H> changed;
  auto& old = changed.old;
  old.splice(old.end(), flow.blocks);
  flow.patches = patches;
  for (Patch const& patch : patches) {
    auto const same = std::ranges::find_if(
        old, [&](Block<T, D, H> const& block) { return block.patch.has_same_cells(patch); });
    if (same == old.end()) {
      changed.fresh.push_back(&flow.blocks.emplace_back(flow.problem, patch));
    } else {
      flow.blocks.splice(flow.blocks.end(), old, same);
    }
    auto& block = flow.blocks.back();
    block.patch = patch;
    if (patch.parent < 0) continue;
    auto* const parent = &flow.block(patch.parent);
    if (std::exchange(block.parent, parent) != parent) block.coupling.emplace(patch, parent->patch);
  }
  return changed;
}

/// Gives a new box its velocity, its pressure and the state of its models.
template <class T, int D, class H>
void inherit(Block<T, D, H>& box, std::list<Block<T, D, H>>& old) {
  auto const& parent = *box.parent;
  Coupling<T, D> const& coupling = *box.coupling;
  coupling.interpolate_faces(parent.u, box.u);
  interpolate_cells<T>(coupling, raw_field(parent.pressure), raw_field(box.pressure), 2);
  auto const state_of = [&](Block<T, D, H> const& block) {
    HeldState state;
    for (std::size_t n = 0; n < box.models.size(); ++n)
      block.models[n]->serialize(state, block.walls.band());
    return state;
  };
  Migration migration(state_of(parent), [&](RawField const& from, RawField const& to) {
    if constexpr (!is_dual<T>) {
      (to.word == word_of<T>() ? interpolate_cells<T, D>
                               : interpolate_cells<double, D>)(coupling, from, to, 1);
    }
  });
  for (auto const& earlier : old) {
    if (earlier.patch.level != box.patch.level) continue;
    Transfer const cells = common_cells(earlier.patch, box.patch, false);
    Transfer const faces = common_cells(earlier.patch, box.patch, true);
    faces(raw_field(earlier.u), raw_field(box.u));
    cells(raw_field(earlier.pressure), raw_field(box.pressure));
    fence();
    migration.add_old_box(state_of(earlier), cells);
  }
  exchange_ghosts(box.grid, box.pressure);
  for (auto const& model : box.models) model->serialize(migration, box.walls.band());
  // The transfers end with this function, so the kernels must be done with them.
  fence();
}

/// Gives the stage that projects the velocity itself, with the predictor's pressure.
template <class T, int D, class H>
StageOn<T, D, H> projecting_velocity(FlowState<T, D, H> const& flow) {
  return [&flow](Block<T, D, H> const& block) {
    return Stage<T, D>{.first = true,
                       .dt = 1,
                       .next = block.u,
                       .end = flow.time,
                       .pressure = block.predictor_pressure};
  };
}

/// Makes the velocity agree between the blocks and with the sides, and takes its divergence out.
/// That uses up the predictor's pressure, whose place as a first guess the corrector's takes.
template <class T, int D, class H>
void project_new_velocity(FlowState<T, D, H>& flow, int passes) {
  auto const stage_on = projecting_velocity(flow);
  flow.last_implicit_step = 0;
  if (flow.blocks.size() > 1) fill_ghosts(flow, stage_on);
  for (int pass = 0; pass < passes; ++pass) {
    for (auto const& block : flow.blocks) block.predictor_pressure.fill(0);
    project(flow, stage_on);
  }
  for (auto const& block : flow.blocks) copy_pressure(block);
}

/// Moves the boxes to where their bodies are now, if that has changed them. It is called between
/// two steps.
template <class T, int D, class H>
void follow_bodies(FlowState<T, D, H>& flow) {
  // Even boxes that stand still may differ from those of a checkpoint, as when a turning body is
  // given more time.
  Patches const patches = flow.refinement.follows_bodies()
                              ? flow.refinement.patches(flow.bodies.poses())
                              : flow.refinement.first_patches();
  if (std::ranges::equal(patches, flow.patches, &Patch::has_same_cells)) return;
  // The new boxes take about as much memory as the old ones give back.
  std::int64_t const bytes = allocated_bytes();
  auto changed = arrange_blocks(flow, patches);
  place_bodies(flow, flow.accelerations_since);
  flow.inflows.renew(flow.blocks, flow.time);
  for (auto* const box : changed.fresh) {
    add_models(flow, *box);
    inherit(*box, changed.old);
  }
  fence();
  changed.old.clear();
  with_ports(flow, present<T, D, H>, [&](auto const& faces) { faces.pin(flow.ports.rates()); });
  project_new_velocity(flow, 1);
  flow.pressure_level.reset();
  flow.each_model([](auto& model, auto const& /*block*/) { model.boxes_moved(); });
  renew_models(flow);
  allocated_bytes() = bytes;
}

}  // namespace nuphar::detail
