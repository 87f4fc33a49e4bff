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

/// Gives zero on every side.
template <class T>
struct Homogeneous {
  NUPHAR_INLINE T operator()(auto const& /*x*/, int /*axis*/, int /*side*/) const { return T(); }
};

/// The places on the two sides of an axis that this rank owns, with a margin along the other axes.
/// Their index along that axis is 0 for the low side and 1 for the high one.
template <int D>
Region<D> places_on_sides(Grid<D> const& grid, int axis, int margin) {
  Region<D> const own = share_of(grid.cells());
  if (own.size() == 0) return {};
  return own.grown(margin).along(axis, own.lower[axis] == 0 ? 0 : 1,
                                 own.upper[axis] == grid.size[axis] ? 2 : 1);
}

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
template <class T, int D, class Given = detail::Homogeneous<T>>
void fill_ghosts(Grid<D> const& grid, Field<T, D> const& p, Conditions<D> const& conditions,
                 Given const& given = {}) {
  detail::require_grid("fill_ghosts", grid, p);
  for (int axis = 0; axis < D; ++axis) {
    if (grid.periodic[axis]) continue;
    int const n = grid.size[axis];
    // On a grid of one cell, the second layer mirrors the first layer of the opposite side. It then
    // needs a loop of its own.
    int const together = clamp(n, 1, detail::ghosts);
    for (int first = 0; first < detail::ghosts; first += together) {
      for_each(
          "boundary conditions", detail::places_on_sides(grid, axis, detail::ghosts),
          KOKKOS_LAMBDA(Index<D> I) {
            int const side = I[axis];
            auto const value = given(detail::on_side(grid, grid.centre(I), axis, side), axis, side);
            for (int layer = first; layer < first + together; ++layer) {
              T const mirror = p(detail::with(I, axis, side == 0 ? layer : n - 1 - layer));
              p(detail::with(I, axis, side == 0 ? -1 - layer : n + layer)) =
                  conditions[axis][side] == Condition::dirichlet
                      ? T(2 * value - mirror)
                      : T(mirror + (2 * layer + 1) * grid.spacing * value);
            }
          });
    }
  }
  exchange_ghosts(grid, p);
}

}  // namespace nuphar
