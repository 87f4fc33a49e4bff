// Fills the ghosts of a field that is stored at the centres of cells.
#pragma once

#include "nuphar/exec/fused.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/stencil/conditions.hpp"

namespace nuphar::detail {

/// Sets both layers of ghosts beyond each side to rule(side, x, value), where x is the place on the
/// side and `value` is that of the cell next to it. The ghosts that are copies of other cells,
/// across a periodic side or on another rank, are filled afterwards.
template <class T, int D, class Rule>
void fill_side_ghosts(Grid<D> const& grid, Field<T, D> const& field, Rule const& rule) {
  auto const places = vec<D>([&](auto axis) {
    return grid.periodic[axis] ? Region<D>{} : places_on_sides(grid, axis, 1);
  });
  for_each_layer(
      "side ghosts", places, KOKKOS_LAMBDA(Index<D> I, int axis) {
        int const high = index_along(I, axis);
        Index<D> const cell = with(I, axis, high * (index_along(grid.size, axis) - 1));
        auto const x = on_side(grid, grid.centre(grid.cells().nearest(I)), axis, high);
        T const value = rule(2 * axis + high, resized<3>(x), field(cell));
        for (int layer = 1; layer <= ghosts; ++layer)
          field(cell + layer * (2 * high - 1) * delta(axis)) = value;
      });
  exchange_ghosts(grid, field);
}

/// This rule sets a ghost to the value next to it, times a factor that each side has for itself.
template <class T>
struct Mirror {
  Vec<T, 6> factors{};
  NUPHAR_INLINE T operator()(int side, Vec3 const& /*x*/, T value) const {
    return factors[side] * value;
  }
};

}  // namespace nuphar::detail
