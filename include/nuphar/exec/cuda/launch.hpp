// What the hand-written CUDA kernels share.
#pragma once

#include "nuphar/exec/space.hpp"

namespace nuphar::detail {

/// Throws an Error with CUDA's own text, unless the status is a success.
void check_cuda(char const* label, cudaError_t status);

/// Calls launch(stream), and tells Kokkos Tools of that kernel as if Kokkos had launched it.
template <class Launch>
void launch_cuda(char const* label, Launch const& launch) {
  bool const watched = Kokkos::Profiling::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (watched)
    Kokkos::Profiling::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space()),
                                        &id);
  launch(space().cuda_stream());
  if (watched) Kokkos::Profiling::endParallelFor(id);
  check_launch(label);
}

}  // namespace nuphar::detail
