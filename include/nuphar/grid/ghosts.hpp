// Ghosts that are copies of cells elsewhere. All such copying happens here.
#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/grid/loops.hpp"

namespace nuphar {
namespace detail {

template <class T, int D>
NUPHAR_INLINE void copy_cell(Field<T, D> const& p, Index<D> const& to, Index<D> const& from) {
  p(to) = p(from);
}

template <class T, int D>
NUPHAR_INLINE void copy_cell(FaceField<T, D> const& u, Index<D> const& to, Index<D> const& from) {
  each<D>([&](auto j) { u(to, j) = u(from, j); });
}

}  // namespace detail

/// Fills `depth` layers of a field's ghosts along the periodic axes, corners included. Ghosts along
/// other axes belong to the boundary conditions, which should be applied first.
template <int D, class AnyField>
void exchange_ghosts(Grid<D> const& grid, AnyField const& field, int depth = detail::ghosts) {
  for (int axis = 0; axis < D; ++axis) {
    if (!grid.periodic[axis]) continue;
    int const n = grid.size[axis];
    for_each(
        "periodic ghosts", grid.cells().grown(depth).along(axis, -depth, depth),
        KOKKOS_LAMBDA(Index<D> I) {
          int const layer = I[axis];
          detail::copy_cell(field, detail::with(I, axis, layer < 0 ? layer : n + layer),
                            detail::with(I, axis, (layer + depth * n) % n));
        });
  }
}

}  // namespace nuphar
