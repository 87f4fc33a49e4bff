// Ghosts that are copies of cells elsewhere: across a periodic side, or on another rank.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/grid/transfer.hpp"

namespace nuphar {
namespace detail {

template <int D, class AnyField>
void exchange(Grid<D> const& grid, AnyField const& field, HaloDepth reach) {
  halo_of(resized<3>(grid), D, reach)(raw_field(field));
}

}  // namespace detail

/// Fills `depth` layers of a field's ghosts along the periodic axes and between ranks, corners
/// included. Ghosts beyond other sides belong to the boundary conditions, which should be applied
/// first.
template <int D, class AnyField>
void exchange_ghosts(Grid<D> const& grid, AnyField const& field, int depth = detail::ghosts) {
  detail::exchange(grid, field, {depth, depth, true});
}

}  // namespace nuphar
