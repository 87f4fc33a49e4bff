// A chain of small loops in one launch. On a GPU, a launch takes longer than such a loop does.
#pragma once

#include "nuphar/exec/loops.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/cuda/fused.hpp"
#else
#include "nuphar/exec/kokkos/fused.hpp"
#endif

namespace nuphar::detail {

/// Up to so many cells, a gang is faster than separate loops.
inline constexpr int gang_cells = on_gpu ? 1 << 19 : 1 << 6;

template <int D, class Body>
struct InTurn {
  Vec<Region<D>, D> regions;
  Body body;

  NUPHAR_IN_KERNEL void operator()(Gang& gang) const {
    for (int j = 0; j < D; ++j) {
      Region<D> const& cells = regions[j];
      if (cells.size() > 0)
        gang(cells.upper - cells.lower, [&](Index<D> const& I) { body(cells.lower + I, j); });
    }
  }
};

/// For each axis j in turn, calls body(I, j) for each cell of regions[j], which is a thin layer.
template <int D, class Body>
void for_each_layer(char const* label, Vec<Region<D>, D> const& regions, Body const& body) {
  if constexpr (on_gpu) {
    int const most = checked_count(max<D>([&](auto j) { return regions[j].size(); }));
    if (most > 0) launch_gang(label, most, InTurn<D, Body>{regions, body});
    if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label);
  } else {
    for (int j = 0; j < D; ++j) for_each(label, regions[j], [=](Index<D> const& I) { body(I, j); });
  }
}

}  // namespace nuphar::detail
