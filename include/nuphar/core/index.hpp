// Cell indices, and the steps between neighbours.
#pragma once

#include "nuphar/core/vec.hpp"

namespace nuphar {

/// The global index of a cell. Cell 0 is the first inside the domain; ghosts lie below and above.
template <int D>
using Index = Vec<int, D>;

namespace detail {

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

/// I with its index along `axis` replaced by i.
template <int D>
NUPHAR_INLINE constexpr Index<D> with(Index<D> const& I, int axis, int i) {
  return vec<D>([&](auto j) { return j == axis ? i : I[j]; });
}

/// I[axis], for an axis that is known only at run time. This way I can stay in registers.
template <int D>
NUPHAR_INLINE constexpr int index_along(Index<D> const& I, int axis) {
  return sum<D>([&](auto j) { return j == axis ? I[j] : 0; });
}

}  // namespace detail

/// One cell along axis j, as in `I + delta(j)` or `I - 2 * delta(j)`.
NUPHAR_INLINE constexpr detail::Delta delta(int j) { return {j, 1}; }

}  // namespace nuphar
