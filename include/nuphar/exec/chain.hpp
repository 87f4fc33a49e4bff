// A chain is two stencils in a row, of which only the second one's results are stored. Both read
// the cells across the faces of their own cell, and one value of a second field. It has these
// members:
//
//   input, source        the two fields, which are laid out as the result is
//   first(I, x, s)       the first stencil, where x(J) is the input and s is source(I)
//   second(I, y, s)      the second one, where y(J) is the first one's result
//   is_alike_along_z(c)  whether both have the same coefficients on all layers in and next to c
//   operator()(I)        both in one formula
#pragma once

#include "nuphar/exec/loops.hpp"

#ifdef NUPHAR_TUNED_CUDA
#include "nuphar/exec/cuda/chain.hpp"
#endif

namespace nuphar::detail {

/// Whether a chain takes less time than a loop for each of its stencils does.
template <int D>
inline constexpr bool chains_pay =
#ifdef NUPHAR_TUNED_CUDA
    D == 3 && !NUPHAR_CHECK_BOUNDS;
#else
    false;
#endif

/// Sets `out` to chain(I) in some of this rank's cells. Given the cells outside some tiles, it may
/// write to those inside them too, so these must be assigned afterwards.
template <class Cells, class Out, class Chain>
void assign_chain(Label label, Cells const& cells, Out const& out, Chain const& chain) {
#ifdef NUPHAR_TUNED_CUDA
  if constexpr (std::is_same_v<Cells, Outside<3>>) {
    KernelTimer const timer(label, cells.region.size());
    if (cells.region.size() > 0) launch_chain(label.name, cells.region, out, chain);
  } else {
    assign(label, cells, out, chain);
  }
#else
  assign(label, cells, out, chain);
#endif
}

}  // namespace nuphar::detail
