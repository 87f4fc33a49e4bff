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

// Between these two, a function for kernels may also be given a closure that lives on the host.
// nvcc still refuses a kernel that reaches host code through it.
#ifdef __CUDACC__
#define NUPHAR_BEGIN_TAKING_CLOSURES \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 20013, 20014, 20015")
#define NUPHAR_END_TAKING_CLOSURES _Pragma("nv_diagnostic pop")
#else
#define NUPHAR_BEGIN_TAKING_CLOSURES
#define NUPHAR_END_TAKING_CLOSURES
#endif

/// Whether loops check each access to a field or an array. By default, debug builds do.
#ifndef NUPHAR_CHECK_BOUNDS
#ifdef NDEBUG
#define NUPHAR_CHECK_BOUNDS 0
#else
#define NUPHAR_CHECK_BOUNDS 1
#endif
#endif
