// Macros for what compilers spell differently. The core layer does not include Kokkos, so that code
// which only runs on the host compiles quickly.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
/// Marks a small function that kernels may call.
#define NUPHAR_INLINE __host__ __device__ __forceinline__
/// Marks a large function that kernels may call, and that is not to be copied into each of them.
#define NUPHAR_OUTLINE __host__ __device__ __noinline__
#else
#define NUPHAR_INLINE inline __attribute__((always_inline))
#define NUPHAR_OUTLINE __attribute__((noinline))
#endif

/// Whether the compiler is now generating code for a GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define NUPHAR_DEVICE_PASS 1
#define NUPHAR_NO_UNROLL _Pragma("unroll 1")
#else
#define NUPHAR_DEVICE_PASS 0
#define NUPHAR_NO_UNROLL
#endif

/// Stands before a short loop that a CPU should take as one vector, and that a GPU should unroll.
#if NUPHAR_DEVICE_PASS
#define NUPHAR_IN_LANES _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__)
#define NUPHAR_IN_LANES
#else
#define NUPHAR_IN_LANES _Pragma("GCC unroll 1")
#endif

// Between these two macros, a function for kernels may also be given a closure that lives on the
// host. nvcc still refuses a kernel that reaches host code through it.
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
