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

  NUPHAR_INLINE T& operator()(Index<D> const& I, int c = 0) const { return origin[offset(I, c)]; }

  NUPHAR_INLINE int offset(Index<D> const& I, int c = 0) const {
    return I[0] + sum<D - 1>([&](auto j) { return I[j + 1] * stride[j]; }) +
                  c * stride[D - 1];
  }
};

/// The cell of rank n in a box from 0 to `size`.
template <int D>
NUPHAR_INLINE Index<D> small_cell(Index<D> const& size, unsigned n) {
  Index<D> I;
  for (int j = 0; j < D - 1; ++j) {
    I[j] = static_cast<int>(n % size[j]);
    n /= size[j];
  }
  I[D - 1] = static_cast<int>(n);
  return I;
}

#ifdef KOKKOS_ENABLE_CUDA

/// All threads of a launch. The first block alone takes the smallest loops, since its threads can
/// wait for each other far faster than blocks can.
class Gang {
 public:
  static constexpr int block = 512;
  int solo; long long* clocks; int stage = 0; // KNOB

  /// Calls body(I) for each cell of a box from 0 to `size`, once the loop before is done.
  template <int D>
  NUPHAR_IN_KERNEL void operator()(Index<D> const& size, auto const& body) {
    Share const own = share(size);
    meet(own);
    for (int n = own.first; n < own.end; n += block) body(small_cell(size, n));
  }

  /// Makes several such loops, with body(prepare(I), round). A thread keeps what it prepared, and
  /// prepares it before the loop before is done.
  template <int D>
  NUPHAR_IN_KERNEL void repeat(Index<D> const& size, int rounds, auto const& prepare, auto const& body) {
    using Prepared = decltype(prepare(size));
    constexpr int most = sizeof(Prepared) <= 64 ? 4 : 2;
    Share const own = share(size);
    Prepared kept[most];
    each<most>([&](auto k) {
      if (own.first + k * block < own.end) kept[k] = prepare(small_cell(size, own.first + k * block));
    });
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      meet(own);
      each<most>([&](auto k) {
        if (own.first + k * block < own.end) body(kept[k], round);
      });
#pragma unroll 1
      for (int n = own.first + most * block; n < own.end; n += block) body(prepare(small_cell(size, n)), round);
    }
  }

 private:
  struct Share {
    int first;
    int end;
    bool alone;
  };

  template <int D>
  NUPHAR_IN_KERNEL Share share(Index<D> const& size) {
    int const cells = product<D>([&](auto j) { return size[j]; });
    bool const alone = cells <= solo || gridDim.x == 1;
    int const part = alone ? cells : 32 * ((cells - 1) / (32 * gridDim.x) + 1);
    int const start = blockIdx.x * part;
    return {start + static_cast<int>(threadIdx.x), min(start + part, cells), alone};
  }

  NUPHAR_IN_KERNEL void meet(Share const& next) {
    if (started_ && next.alone && alone_) {
      __syncthreads();
    } else if (started_) {
      cooperative_groups::this_grid().sync();
    }
    if (clocks && blockIdx.x + threadIdx.x == 0) clocks[stage++] = clock64(); // KNOB
    started_ = true;
    alone_ = next.alone;
  }

  bool started_ = false;
  bool alone_ = false;
};

template <class Work>
__global__ void __launch_bounds__(Gang::block, 1) gang_kernel(__grid_constant__ Work const work, int solo, long long* clocks) {
  Gang gang;
  gang.solo = solo; gang.clocks = clocks; // KNOB
  work(gang);
  if (clocks && blockIdx.x + threadIdx.x == 0) { clocks[gang.stage] = clock64(); for (int k = 0; k < gang.stage; ++k) printf("%d ", int(clocks[k + 1] - clocks[k])); printf("\n"); } // KNOB
}

/// Calls work(gang), whose largest loop has so many cells.
template <class Work>
void launch_gang(char const* label, int cells, Work work) {
  KernelScope const scope(label);
  static int const processors = Kokkos::Cuda().cuda_device_prop().multiProcessorCount;
  static int solo = knob("solo", 2048); static int per = knob("per", 512); static long long* clocks = [] { long long* c = nullptr; if (knob("clocks", 0)) cudaMalloc(&c, 8000); return c; }(); // KNOB
  void* arguments[] = {&work, &solo, &clocks};
  check_cuda(label, cudaLaunchCooperativeKernel(reinterpret_cast<void*>(gang_kernel<Work>),
                        min(divide_up(cells, per), processors), Gang::block, arguments, 0,
                        CudaState::get().stream));
}

#else

/// On a CPU, a gang is one thread.
struct Gang {
  template <int D>
  void operator()(Index<D> const& size, auto const& body) const {
    int const cells = product<D>([&](auto j) { return size[j]; });
    for (int n = 0; n < cells; ++n) body(small_cell(size, n));
  }

  template <int D>
  void repeat(Index<D> const& size, int rounds, auto const& prepare, auto const& body) const {
    for (int round = 0; round < rounds; ++round)
      (*this)(size, [&](Index<D> const& I) { body(prepare(I), round); });
  }
};

template <class Work>
void launch_gang(char const* label, int /*cells*/, Work const& work) {
  KernelScope const scope(label);
  Gang gang;
  work(gang);
}

#endif

template <int D, class Body>
struct InTurn {
  Vec<Region<D>, D> regions;
  Body body;

  NUPHAR_IN_KERNEL void operator()(Gang& gang) const {
    for (int j = 0; j < D; ++j) {
      Region<D> const& cells = regions[j];
      if (cells.size() > 0) gang(cells.upper - cells.lower, [&](Index<D> const& I) { body(cells.lower + I, j); });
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
