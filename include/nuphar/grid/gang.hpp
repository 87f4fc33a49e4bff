// A chain of small loops in one launch. On a GPU, a launch takes longer than such a loop does.
#pragma once

#include "nuphar/grid/loops.hpp"
#include "nuphar/grid/raw_field.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cooperative_groups.h>
/// Marks a function that only kernels may call.
#define NUPHAR_IN_KERNEL __device__ __forceinline__
#else
#define NUPHAR_IN_KERNEL inline
#endif

namespace nuphar::detail {

/// Up to so many cells, a gang is faster than separate loops.
inline constexpr int gang_cells = on_gpu ? 1 << 19 : 1 << 6;

/// A view of a field that is small enough for a gang. Many of these fit into one kernel.
template <class T, int D>
struct SmallField {
  T* origin = nullptr;
  Vec<int, D> stride{};  ///< Along the axes after x, and then the components.

  SmallField() = default;

  explicit SmallField(RawField const& field) : origin(reinterpret_cast<T*>(field.origin)) {
    for (int j = 0; j < D; ++j)
      stride[j] = static_cast<int>(field.stride[j < D - 1 ? j + 1 : 3] / field.stride[0]);
  }

  NUPHAR_INLINE T& operator()(Index<D> const& I, int c = 0) const {
    return origin[I[0] + sum<D - 1>([&](auto j) { return I[j + 1] * stride[j]; }) +
                  c * stride[D - 1]];
  }
};

/// Calls body(I) for the cells of a box from 0 to `size`, by their ranks.
template <int D>
NUPHAR_INLINE void each_cell(Index<D> const& size, int begin, int end, int step, auto const& body) {
  for (int n = begin; n < end; n += step) {
    Index<D> I;
    auto rest = static_cast<unsigned>(n);
    for (int j = 0; j < D - 1; ++j) {
      I[j] = static_cast<int>(rest % size[j]);
      rest /= size[j];
    }
    I[D - 1] = static_cast<int>(rest);
    body(I);
  }
}

#ifdef KOKKOS_ENABLE_CUDA

/// All threads of a launch. The first block alone takes the smallest loops, since its threads can
/// wait for each other far faster than blocks can.
class Gang {
 public:
  static constexpr int block = 1024;

  /// Calls body(I) for each cell of a box from 0 to `size`, once the loop before is done.
  template <int D>
  __device__ __forceinline__ void operator()(Index<D> const& size, auto const& body) {
    int const cells = product<D>([&](auto j) { return size[j]; });
    bool const alone = cells <= 2 * block || gridDim.x == 1;
    if (started_ && alone && alone_) {
      __syncthreads();
    } else if (started_) {
      cooperative_groups::this_grid().sync();
    }
    started_ = true;
    alone_ = alone;
    int const share = alone ? cells : 32 * ((cells - 1) / (32 * gridDim.x) + 1);
    int const first = blockIdx.x * share;
    each_cell(size, first + threadIdx.x, min(first + share, cells), block, body);
  }

 private:
  bool started_ = false;
  bool alone_ = false;
};

template <class Work>
__global__ void __launch_bounds__(Gang::block, 1) gang_kernel(__grid_constant__ Work const work) {
  Gang gang;
  work(gang);
}

/// Calls work(gang), whose largest loop has so many cells.
template <class Work>
void launch_gang(char const* label, int cells, Work work) {
  KernelScope const scope(label);
  static int const processors = Kokkos::Cuda().cuda_device_prop().multiProcessorCount;
  void* arguments[] = {&work};
  check_cuda(label, cudaLaunchCooperativeKernel(reinterpret_cast<void*>(gang_kernel<Work>),
                                                min(divide_up(cells, 512), processors), Gang::block,
                                                arguments, 0, CudaState::get().stream));
}

#else

/// On a CPU, a gang is one thread.
struct Gang {
  template <int D>
  void operator()(Index<D> const& size, auto const& body) const {
    each_cell(size, 0, product<D>([&](auto j) { return size[j]; }), 1, body);
  }
};

template <class Work>
void launch_gang(char const* label, int /*cells*/, Work const& work) {
  KernelScope const scope(label);
  Gang gang;
  work(gang);
}

#endif

}  // namespace nuphar::detail
