// Cell indices, and the offsets that lead from a cell to its neighbours.
#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar {

/// The index of a cell in the whole grid, which is the same on every rank. Along each axis, cell 0
/// is the first inside the domain. Ghost cells have indices below 0, and from the grid's size
/// upwards.
template <int D>
using Index = Vec<int, D>;

namespace detail {

/// An offset of some cells along one axis, which can be added to an Index of any dimension.
struct Delta {
  int axis;
  int cells;

  NUPHAR_INLINE friend constexpr Delta operator*(int n, Delta d) { return {d.axis, n * d.cells}; }

  template <int D>
  NUPHAR_INLINE friend constexpr Index<D> operator+(Index<D> const& I, Delta d) {
    return vec<D>([&](auto j) { return I[j] + (j == d.axis ? d.cells : 0); });
  }

  template <int D>
  NUPHAR_INLINE friend constexpr Index<D> operator-(Index<D> const& I, Delta d) {
    return I + (-1) * d;
  }
};

/// Returns I with its index along `axis` replaced by i.
template <int D>
NUPHAR_INLINE constexpr Index<D> with(Index<D> const& I, int axis, int i) {
  return vec<D>([&](auto j) { return j == axis ? i : I[j]; });
}

/// Returns I[axis] for an axis that is known only at run time. Unlike a plain subscript, this lets
/// the compiler keep I in registers.
template <int D>
NUPHAR_INLINE constexpr int index_along(Index<D> const& I, int axis) {
  return sum<D>([&](auto j) { return j == axis ? I[j] : 0; });
}

/// Gives corner number n of a cell, or its child number n, as an index of zeros and ones.
template <int D>
NUPHAR_INLINE Index<D> corner_of(int n) {
  return vec<D>([&](auto j) { return (n >> j) & 1; });
}

}  // namespace detail

/// Returns an offset of one cell along axis j, for use as in `I + delta(j)` or `I - 2 * delta(j)`.
NUPHAR_INLINE constexpr detail::Delta delta(int j) { return {j, 1}; }

}  // namespace nuphar
