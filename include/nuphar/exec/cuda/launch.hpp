// Launches of CUDA kernels without Kokkos, which cannot let two launches overlap. A step is made of
// hundreds of short kernels, so the gaps between them would take up to a quarter of its time.
#pragma once

#include <algorithm>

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

#ifdef __CUDACC__

/// From Hopper on, a kernel can get ready while the one before it ends.
inline constexpr bool launches_overlap = std::min({__CUDA_ARCH_LIST__}) >= 900;

template <int Threads, int Resident, class Work>
__global__ void __launch_bounds__(Threads, Resident)
    blocks_kernel(__grid_constant__ Work const work) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  // No thread touches memory before the previous kernel has finished.
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  work(blockIdx.x, threadIdx.x);
}

/// Calls work(block, thread) on every thread of so many blocks. If they are `cooperative`, they all
/// run at once, and can wait for each other.
template <int Threads, int Resident, class Work>
void launch_blocks(char const* label, std::int64_t blocks, Work const& work,
                   bool cooperative = false) {
  launch_cuda(label, [&](cudaStream_t stream) {
    cudaLaunchAttribute manner{};
    manner.id = cooperative ? cudaLaunchAttributeCooperative
                            : cudaLaunchAttributeProgrammaticStreamSerialization;
    (cooperative ? manner.val.cooperative : manner.val.programmaticStreamSerializationAllowed) = 1;
    cudaLaunchConfig_t const config{
        dim3(static_cast<unsigned>(blocks)), dim3(Threads), 0, stream, &manner,
        cooperative || launches_overlap};
    void* arguments[] = {const_cast<Work*>(&work)};
    check_cuda(label, cudaLaunchKernelExC(
                          &config, reinterpret_cast<void*>(blocks_kernel<Threads, Resident, Work>),
                          arguments));
  });
}

/// Joins the values of all threads of a block, in the same order on every run. Only the first
/// thread gets the total.
template <class Rule, int Threads>
__device__ __forceinline__ typename Rule::Values joined_in_block(typename Rule::Values values) {
  __shared__ double of_warps[Threads / 32][Rule::size];
#pragma unroll
  for (int k = 0; k < Rule::size; ++k) {
    for (int apart = 16; apart > 0; apart /= 2)
      values[k] = Rule::join(k, values[k], __shfl_down_sync(~0U, values[k], apart));
    if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32][k] = values[k];
  }
  __syncthreads();
  for (int warp = 1; threadIdx.x == 0 && warp < Threads / 32; ++warp) {
#pragma unroll
    for (int k = 0; k < Rule::size; ++k) values[k] = Rule::join(k, values[k], of_warps[warp][k]);
  }
  return values;
}

#endif

}  // namespace nuphar::detail
