// Saves a flow to a checkpoint, or restores it from one. docs/checkpoint.md lists the entries.
#pragma once

#include "nuphar/flow/implicit_step.hpp"
#include "nuphar/flow/regrid.hpp"
#include "nuphar/grid/patch_archive.hpp"

namespace nuphar::detail {

template <class T, int D, class H>
void serialize_flow(Archive& archive, FlowState<T, D, H>& flow) {
  Patches patches = flow.patches;
  serialize_boxes(archive, patches);
  if (archive.reads()) {
    auto const changed = arrange_blocks(flow, patches);
    for (auto* const box : changed.fresh) add_models(flow, *box);
    fence();
  }
  auto const each_block = [&](auto const& visit) {
    int number = 0;
    for (auto& block : flow.blocks) {
      PatchArchive own(archive, number++);
      visit(own, block);
    }
  };
  each_block([](Archive& own, Block<T, D, H> const& block) {
    own.field("flow/velocity", raw_field(block.u));
    own.field("flow/first_pressure", raw_field(block.predictor_pressure));
    own.field("flow/pressure", raw_field(block.pressure));
  });
  archive.record("flow/diagnostics", flow.diagnostics);
  archive.record("flow/bodies", flow.time, flow.accelerations_since, flow.bodies, flow.loads);
  flow.base().projection.serialize(archive);
  flow.inflows.serialize(archive);
  flow.ports.serialize(archive);
  bool const remembers = !flow.problem.setup.seeks_steady;
  if (archive.takes("flow/implicit", flow.last_implicit_step > 0 && remembers) && remembers) {
    archive.record("flow/implicit", flow.last_implicit_step);
    each_block([](Archive& own, Block<T, D, H>& block) {
      allocate_implicit_fields(block);
      own.field("flow/last_change", raw_field(block.implicit.value().last_change));
    });
  } else if (archive.reads()) {
    flow.last_implicit_step = 0;
  }
  if (archive.reads()) {
    // What follows from the stored state is computed again, and not stored.
    flow.pressure_level.reset();
    if (flow.bodies.moves() || patches.size() > 1) place_bodies(flow, flow.accelerations_since);
    flow.inflows.renew(flow.blocks, flow.time);
    blow_ports(flow);
  }
  each_block([](Archive& own, Block<T, D, H> const& block) {
    for (auto const& model : block.models) model->serialize(own, block.walls.band());
  });
  if (archive.reads()) renew_models(flow);
}

}  // namespace nuphar::detail
