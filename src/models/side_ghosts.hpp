#pragma once

#include "nuphar/grid/ghosts.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar::detail {

/// Sets both layers of ghosts beyond each side to rule(side, x, value), for the place on the side
/// and the value in the cell next to it. Then fills those that are copies.
template <class T, int D, class Rule>
void fill_side_ghosts(Grid<D> const& grid, Field<T, D> const& field, Rule const& rule) {
  for (int axis = 0; axis < D; ++axis) {
    if (grid.periodic[axis]) continue;
    for_each(
        "side ghosts", places_on_sides(grid, axis, 1), KOKKOS_LAMBDA(Index<D> I) {
          int const high = I[axis];
          Index<D> const cell = with(I, axis, high * (grid.size[axis] - 1));
          auto const x = on_side(grid, grid.centre(grid.cells().nearest(I)), axis, high);
          T const value = rule(2 * axis + high, resized<3>(x), field(cell));
          for (int layer = 1; layer <= ghosts; ++layer)
            field(cell + layer * (2 * high - 1) * delta(axis)) = value;
        });
  }
  exchange_ghosts(grid, field);
}

/// A rule that takes each side's own multiple of the value next to it.
template <class T>
struct Mirror {
  Vec<T, 6> factors{};
  NUPHAR_INLINE T operator()(int side, Vec3 const& /*x*/, T value) const {
    return factors[side] * value;
  }
};

}  // namespace nuphar::detail
