// A fused launch runs a chain of small loops as one kernel. On a GPU, launching such a loop on its
// own would take longer than running it.
#pragma once

#include "nuphar/exec/loops.hpp"

#ifdef NUPHAR_TUNED_CUDA
#include "nuphar/exec/cuda/fused.hpp"
#else
#include "nuphar/exec/kokkos/fused.hpp"
#endif

namespace nuphar::detail {

/// Calls work(loops) with a FusedLoops. Its largest loop has so many cells.
template <class Work>
void fused(char const* label, int cells, Work const& work) {
  KernelTimer const timer(label);
  launch_fused(label, cells, work);
  if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label);
}

template <int D, class Body>
struct LayersInTurn {
  Vec<Region<D>, D> regions;
  Body body;

  NUPHAR_IN_KERNEL void operator()(FusedLoops& loops) const {
    for (int j = 0; j < D; ++j) {
      Region<D> const& cells = regions[j];
      if (cells.size() > 0)
        loops(cells.upper - cells.lower, [&](Index<D> const& I) { body(cells.lower + I, j); });
    }
  }
};

template <int J, class Body>
struct LayerOfAxis {
  Body body;

  NUPHAR_INLINE void operator()(auto const& I) const { body(I, J); }
};

/// For each axis j in turn, calls body(I, j) for each cell of regions[j], which is a thin layer.
template <int D, class Body>
void for_each_layer(char const* label, Vec<Region<D>, D> const& regions, Body const& body) {
#ifdef NUPHAR_TUNED_CUDA
  int const most = checked_count(max<D>([&](auto j) { return regions[j].size(); }));
  if (most > 0) fused(label, most, LayersInTurn<D, Body>{regions, body});
#else
  [&]<int... J>(std::integer_sequence<int, J...>) {
    (for_each(label, regions[J], LayerOfAxis<J, Body>{body}), ...);
  }
  (std::make_integer_sequence<int, D>());
#endif
}

}  // namespace nuphar::detail
