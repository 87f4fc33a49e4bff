#pragma once

#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {

/// Where a region's cells and their ghosts lie in memory. x runs fastest, and the first cell of
/// each long row is aligned to a GPU's warp, or to a CPU's vector register.
template <int D>
struct Layout {
  Index<D> stride{};        ///< Strides have 32 bits, which a GPU multiplies quickly.
  std::int64_t origin = 0;  ///< The position of index 0.
  std::int64_t span = 0;    ///< The number of values, with ghosts and padding.

  Layout() = default;

  Layout(Region<D> const& cells, bool for_gpu, int ghosts = detail::ghosts) {
    std::int64_t const alignment = cells.extent(0) < 128 ? 4 : (for_gpu ? 32 : 8);
    origin = alignment;
    span = 1;
    for (int j = 0; j < D; ++j) {
      stride[j] = static_cast<int>(span);
      origin += span * ((j == 0 ? 0 : ghosts) - cells.lower[j]);
      span *= std::int64_t{cells.extent(j)} + std::int64_t{2} * ghosts;
      if (j == 0) span = divide_up(span, alignment) * alignment;
    }
    span += alignment;
  }

  /// Whether a layer of cells is small enough for a stride of 32 bits.
  static bool fits(Region<D> const& cells) {
    return product<D>([&](auto j) {
             return j < D - 1 ? cells.extent(j) + (j == 0 ? 40.0 : 8) : 1;
           }) < 0x1p31;
  }

  /// The position of I, counted from index 0.
  NUPHAR_INLINE std::int64_t offset(Index<D> const& I) const {
    return sum<D>([&](auto j) { return std::int64_t{I[j]} * (j == 0 ? 1 : stride[j]); });
  }
};

/// Sets two values that follow each other, the first at an even place. A GPU does it in one store.
template <class T>
NUPHAR_INLINE void store_pair(T& place, T first, T second) {
#ifdef __CUDA_ARCH__
  struct alignas(2 * sizeof(T)) Pair {
    T values[2];
  };
  reinterpret_cast<Pair&>(place) = {{first, second}};
#else
  place = first;
  (&place)[1] = second;
#endif
}

}  // namespace nuphar::detail
