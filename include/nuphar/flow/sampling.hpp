// Reads a flow for output, in cells and at points. readings.hpp has the formulas and the kernels.
#pragma once

#include "nuphar/flow/port_stages.hpp"
#include "nuphar/flow/readings.hpp"

namespace nuphar::detail {

/// Gives one component of a quantity that belongs to a model, or nothing if the flow has no such
/// model.
template <class T, int D, class H>
std::optional<ModelField<T, D>> model_field(FlowState<T, D, H>& flow, Block<T, D, H> const& block,
                                            Item item, int component, Region<D> const& cells) {
  for (auto const& model : block.models) {
    if (auto field = model->field(item, component, view_of(flow, block), cells)) return field;
  }
  return {};
}

/// Gives a quantity at the centres of some cells, with its components and then x running fastest.
template <class T, int D, class H>
std::vector<double> sample_quantity(FlowState<T, D, H>& flow, Block<T, D, H> const& block,
                                    Item item, Region<3> const& cells) {
  if (item.quantity == Quantity::distance)
    return sample_distance(scene_of(flow, block), block.patch, cells);
  if (item.quantity < Quantity::eddy_viscosity)
    return sample_cells(view_of(flow, block), block.walls.band().dilatation, item.quantity, cells);
  int const count = item.components();
  std::vector<double> numbers(count * cells.size());
  for (int k = 0; k < count; ++k) {
    auto const field = model_field(flow, block, item, k, resized<D>(cells));
    if (!field) break;
    auto const values = to_vector(resized<D>(cells), field->values);
    for (std::size_t n = 0; n < values.size(); ++n)
      numbers[n * count + k] = field->offset + value_of(values[n]);
  }
  return numbers;
}

/// Gives a value for each point, from the finest block there. read(block, points) gives those of
/// the points in one block.
template <class Value, class T, int D, class H>
std::vector<Value> read_finest(FlowState<T, D, H>& flow, std::vector<Vec3> const& points,
                               auto const& read) {
  std::map<int, std::pair<std::vector<Vec3>, std::vector<std::size_t>>> by_patch;
  for (std::size_t n = 0; n < points.size(); ++n) {
    int const patch = finest_at(flow.patches, points[n]);
    by_patch[patch].first.push_back(unwrapped(flow.patches[patch].grid, points[n]));
    by_patch[patch].second.push_back(n);
  }
  std::vector<Value> values(points.size());
  for (auto const& [patch, own] : by_patch) {
    auto const found = read(flow.block(patch), own.first);
    for (std::size_t k = 0; k < found.size(); ++k) values[own.second[k]] = found[k];
  }
  return values;
}

/// Interpolates one component of a scalar or a mean to some points.
template <class T, int D, class H>
std::vector<double> interpolate_quantity(FlowState<T, D, H>& flow, Item item, int component,
                                         std::vector<Vec3> const& points) {
  return read_finest<double>(flow, points, [&](Block<T, D, H> const& block, auto const& own) {
    auto const [field, offset] =
        model_field(flow, block, item, component, block.grid.cells()).value();
    if (item.quantity != Quantity::scalar) exchange_ghosts(block.grid, field, 1);
    auto values = sample_points(view_of(flow, block), field, own);
    for (double& value : values) value += offset;
    return values;
  });
}

template <class T, int D, class H>
std::vector<Throughput> sample_throughputs([[maybe_unused]] FlowState<T, D, H>& flow) {
  if constexpr (is_dual<T>) {
    return {};
  } else {
    if (!flow.ports.exist() && flow.problem.setup.sections.empty()) return {};
    std::vector<FlowView<T, D>> views;
    views.reserve(flow.blocks.size());
    for (auto const& block : flow.blocks) views.push_back(view_of(flow, block));
    return PortFaces<T, D>{parts_of(flow, present<T, D, H>), flow.ports}.throughputs(
        views, flow.pressure_level.value() * flow.pressure_unit());
  }
}

/// Interpolates the velocity and the pressure to some points.
template <class T, int D, class H>
std::vector<Reading> sample_state(FlowState<T, D, H>& flow, std::vector<Vec3> const& points) {
  return read_finest<Reading>(flow, points, [&](Block<T, D, H> const& block, auto const& own) {
    // Linear interpolation needs linear ghosts, and the next step needs its own ghosts back.
    block.boundaries.fill_ghosts(block.u, block.walls.band(), flow.time, Extrapolation::line);
    auto readings = sample_points(view_of(flow, block), own);
    block.boundaries.fill_ghosts(block.u, block.walls.band(), flow.time);
    return readings;
  });
}

}  // namespace nuphar::detail
