// What the compilers spell differently. The core layer does without Kokkos, so that code which
// only runs on the host compiles quickly.
#pragma once

#ifdef __CUDACC__
/// Marks a small function that kernels may call.
#define NUPHAR_INLINE __host__ __device__ __forceinline__
/// Marks a large function that kernels may call, and that is not to be copied into each of them.
#define NUPHAR_OUTLINE __host__ __device__ __noinline__
#else
#define NUPHAR_INLINE inline __attribute__((always_inline))
#define NUPHAR_OUTLINE __attribute__((noinline))
#endif
