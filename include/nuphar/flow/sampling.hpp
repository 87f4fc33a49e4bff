// Reads a flow for output, in cells and at points. readings.hpp has the formulas and the kernels.
#pragma once

#include "nuphar/flow/readings.hpp"
#include "nuphar/flow/state.hpp"

namespace nuphar::detail {

/// Gives one component of a quantity that belongs to a model, or nothing if the flow has no such
/// model.
template <class T, int D, class H>
std::optional<ModelField<T, D>> model_field(FlowState<T, D, H>& flow, Item item, int component,
                                            Region<D> const& cells) {
  for (auto const& model : flow.block.models) {
    if (auto field = model->field(item, component, view_of(flow), cells)) return field;
  }
  return {};
}

/// Gives a quantity at the centres of some cells, with its components and then x running fastest.
template <class T, int D, class H>
std::vector<double> sample_quantity(FlowState<T, D, H>& flow, Item item, Region<3> const& cells) {
  if (item.quantity == Quantity::distance) return sample_distance(scene_of(flow), cells);
  if (item.quantity < Quantity::eddy_viscosity)
    return sample_cells(view_of(flow), flow.block.walls.band().dilatation, item.quantity, cells);
  int const count = item.components();
  std::vector<double> numbers(count * cells.size());
  for (int k = 0; k < count; ++k) {
    auto const field = model_field(flow, item, k, resized<D>(cells));
    if (!field) break;
    auto const values = to_vector(resized<D>(cells), field->values);
    for (std::size_t n = 0; n < values.size(); ++n)
      numbers[n * count + k] = field->offset + value_of(values[n]);
  }
  return numbers;
}

/// Interpolates one component of a scalar or a mean to some points.
template <class T, int D, class H>
std::vector<double> interpolate_quantity(FlowState<T, D, H>& flow, Item item, int component,
                                         std::vector<Vec3> const& points) {
  Grid<D> const& grid = flow.block.grid;
  auto const [field, offset] = model_field(flow, item, component, grid.cells()).value();
  if (item.quantity != Quantity::scalar) exchange_ghosts(grid, field, 1);
  auto values = sample_points(view_of(flow), field, points);
  for (double& value : values) value += offset;
  return values;
}

/// Interpolates the velocity and the pressure to some points.
template <class T, int D, class H>
std::vector<Reading> sample_state(FlowState<T, D, H>& flow, std::vector<Vec3> const& points) {
  auto const& block = flow.block;
  // Linear interpolation needs linear ghosts, and the next step needs its own ghosts back.
  block.boundaries.fill_ghosts(block.u, block.walls.band(), flow.time, Extrapolation::line);
  auto readings = sample_points(view_of(flow), points);
  block.boundaries.fill_ghosts(block.u, block.walls.band(), flow.time);
  return readings;
}

}  // namespace nuphar::detail
