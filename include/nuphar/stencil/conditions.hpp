// Boundary conditions for a field at cell centres.
#pragma once

#include "nuphar/grid/ghosts.hpp"

namespace nuphar {

/// What is given on a side: the derivative along the outward normal, or the value.
enum class Condition { neumann, dirichlet };

/// conditions[axis][side], where side 0 is the low one. The default is Neumann on all. Those of a
/// periodic axis are ignored.
template <int D>
using Conditions = Vec<Vec<Condition, 2>, D>;

template <int D>
Conditions<D> all_sides(Condition condition) {
  return filled<D>(filled<2>(condition));
}

namespace detail {

struct Homogeneous {
  NUPHAR_INLINE float operator()(auto const& /*x*/, int /*axis*/, int /*side*/) const { return 0; }
};

/// The point of a side that is nearest to x.
template <int D>
NUPHAR_INLINE Vec<double, D> on_side(Grid<D> const& grid, Vec<double, D> const& x, int axis,
                                     int side) {
  Vec<double, D> const low = grid.origin;
  Vec<double, D> const high = grid.corner(grid.size);
  return vec<D>([&](auto j) {
    if (j == axis) return side == 0 ? low[j] : high[j];
    return clamp(x[j], low[j], high[j]);
  });
}

}  // namespace detail

/// Fills all ghosts of p, to second order. given(x, axis, side) is what a side's condition gives at
/// its point x, and zero by default.
template <class T, int D, class Given = detail::Homogeneous>
void fill_ghosts(Grid<D> const& grid, Field<T, D> const& p, Conditions<D> const& conditions,
                 Given const& given = {}) {
  for (int axis = 0; axis < D; ++axis) {
    if (grid.periodic[axis]) continue;
    int const n = grid.size[axis];
    for_each(
        "boundary conditions", detail::places_on_sides(grid, axis, detail::ghosts),
        KOKKOS_LAMBDA(Index<D> I) {
          int const side = I[axis];
          auto const value = given(detail::on_side(grid, grid.centre(I), axis, side), axis, side);
          for (int layer = 0; layer < detail::ghosts; ++layer) {
            T const mirror = p(detail::with(I, axis, side == 0 ? layer : n - 1 - layer));
            p(detail::with(I, axis, side == 0 ? -1 - layer : n + layer)) =
                conditions[axis][side] == Condition::dirichlet
                    ? T(2 * value - mirror)
                    : T(mirror + (2 * layer + 1) * grid.spacing * value);
          }
        });
  }
  exchange_ghosts(grid, p);
}

}  // namespace nuphar
