// Saves a flow to a checkpoint, or restores it from one. docs/checkpoint.md lists the entries.
#pragma once

#include "nuphar/flow/step.hpp"

namespace nuphar::detail {

template <class T, int D, class H>
void serialize_flow(Archive& archive, FlowState<T, D, H>& flow) {
  auto& block = flow.block;
  archive.field("flow/velocity", raw_field(block.u));
  archive.field("flow/first_pressure", raw_field(block.predictor_pressure));
  archive.field("flow/pressure", raw_field(block.pressure));
  archive.record("flow/diagnostics", flow.diagnostics);
  archive.record("flow/bodies", flow.time, flow.accelerations_since, flow.bodies, flow.loads);
  block.projection.serialize(archive);
  if (archive.reads()) {
    // What follows from the stored state is computed again, and not stored.
    flow.pressure_level.reset();
    if (flow.bodies.moves()) place_bodies(flow, flow.accelerations_since);
  }
  for (auto const& model : block.models) model->serialize(archive, block.walls.band());
  if (!archive.reads()) return;
  for (auto const& model : block.models) model->renew(block.walls.band());
}

}  // namespace nuphar::detail
