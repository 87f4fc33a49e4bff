// Indices and fields in 32 bits, for grids so small that the arithmetic of an index counts.
#pragma once

#include "nuphar/core/index.hpp"

namespace nuphar::detail {

/// A view of a small field. It is so compact that one kernel can capture many.
template <class T, int D>
struct SmallField {
  T* origin = nullptr;
  Vec<int, D> stride{};  ///< The strides of the axes after x, and then of the components.

  NUPHAR_INLINE T& operator()(Index<D> const& I, int c = 0) const { return origin[offset(I, c)]; }

  NUPHAR_INLINE int stride_of(int axis) const { return axis == 0 ? 1 : stride[max(axis - 1, 0)]; }

  NUPHAR_INLINE int offset(Index<D> const& I, int c = 0) const {
    return I[0] + sum<D - 1>([&](auto j) { return I[j + 1] * stride[j]; }) + c * stride[D - 1];
  }
};

template <int D>
NUPHAR_INLINE int small_count(Index<D> const& size) {
  return product<D>([&](auto j) { return size[j]; });
}

/// Cell number n of a box from 0 to `size`.
template <int D>
NUPHAR_INLINE Index<D> small_cell(Index<D> const& size, unsigned n) {
  Index<D> I;
  for (int j = 0; j < D - 1; ++j) {
    I[j] = static_cast<int>(n % size[j]);
    n /= size[j];
  }
  I[D - 1] = static_cast<int>(n);
  return I;
}

}  // namespace nuphar::detail
