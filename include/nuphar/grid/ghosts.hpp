// Ghosts that are copies of cells elsewhere: across a periodic side, or on another rank.
#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/grid/transfer.hpp"

namespace nuphar {
namespace detail {

/// Gives a grid that names its partition over the present ranks.
template <int D>
Grid<D> partitioned(Grid<D> grid) {
  grid.partition = number_of(partition_of(resized<3>(grid.cells())));
  return grid;
}

/// Throws unless the field was made from a grid of this size.
template <int D, class AnyField>
void require_grid(char const* function, Grid<D> const& grid, AnyField const& field) {
  if (raw_field(field).grid_size == resized<3>(grid.size, 1) && raw_field(field).dimensions == D)
    return;
  throw Error(Error::Kind::bad_input,
              std::string(function) +
                  " got a field from a grid of another size. Make the field from the same grid.");
}

template <int D, class AnyField>
void exchange(Grid<D> const& grid, AnyField const& field, HaloDepth depth) {
  halo_of(resized<3>(grid), D, depth)(raw_field(field));
}

}  // namespace detail

/// Fills `depth` layers of a field's ghosts along the periodic axes and between ranks, corners
/// included. Ghosts beyond other sides belong to the boundary conditions, which should be applied
/// first.
template <int D, class AnyField>
void exchange_ghosts(Grid<D> const& grid, AnyField const& field, int depth) {
  detail::require_grid("exchange_ghosts", grid, field);
  if (int const ghosts = raw_field(field).ghosts; depth < 0 || depth > ghosts) {
    throw Error(Error::Kind::bad_input,
                "exchange_ghosts cannot fill " + std::to_string(depth) +
                    " layers, since the field has " + std::to_string(ghosts) +
                    " layers of ghosts. Give it a smaller depth, or the grid more `ghosts`.");
  }
  detail::exchange(grid, field, {depth, depth, true});
}

/// Fills all layers in that way.
template <int D, class AnyField>
void exchange_ghosts(Grid<D> const& grid, AnyField const& field) {
  exchange_ghosts(grid, field, raw_field(field).ghosts);
}

}  // namespace nuphar
