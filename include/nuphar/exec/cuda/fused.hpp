// A fused launch as one cooperative CUDA kernel, whose blocks can all wait for each other. Kokkos
// has no such launch. exec/kokkos/fused.hpp says what the loops do.
#pragma once

#include <cooperative_groups.h>

#include "nuphar/exec/cuda/launch.hpp"
#include "nuphar/exec/small_field.hpp"

/// Marks a function that only kernels may call.
#define NUPHAR_IN_KERNEL __device__ __forceinline__

namespace nuphar::detail {

/// The first block takes the smallest loops alone, since its threads can wait for each other far
/// faster than blocks can.
class FusedLoops {
 public:
  static constexpr int block = 512;
  static constexpr int cells_alone = 4 * block;
  static constexpr int most_cells = 1 << 19;
  static constexpr bool has_tiles = true;

  /// The edge of a tile in repeat_in_tiles, with its margins.
  NUPHAR_INLINE static constexpr int tile_edge(int dimensions) { return dimensions == 2 ? 32 : 10; }

  template <int D>
  NUPHAR_IN_KERNEL void operator()(Index<D> const& size, auto const& body) {
    Share const own = share(small_count(size));
    wait_for_previous(own.alone);
    for (int n = own.first; n < own.end; n += block) body(small_cell(size, n));
  }

  template <int D>
  NUPHAR_IN_KERNEL void repeat(Index<D> const& size, int rounds, auto const& prepare,
                               auto const& body) {
    using Prepared = decltype(prepare(size));
    constexpr int most = sizeof(Prepared) <= 64 ? 4 : 2;
    Share const own = share(small_count(size));
    Prepared kept[most];
    each<most>([&](auto k) {
      if (int const n = own.first + k * block; n < own.end) kept[k] = prepare(small_cell(size, n));
    });
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      wait_for_previous(own.alone);
      each<most>([&](auto k) {
        if (own.first + k * block < own.end) body(kept[k], round);
      });
#pragma unroll 1
      for (int n = own.first + most * block; n < own.end; n += block)
        body(prepare(small_cell(size, n)), round);
    }
  }

  /// Like `repeat`, but each block works on a copy of a tile and its margin in shared memory, and
  /// so need not wait for other blocks. prepare(I, value) gives a cell its first value, and
  /// step(prepared, values, round) computes its next from those of its neighbours. The outermost
  /// cells of the margin keep their first values. The results go to `out`.
  template <class T, int D>
  NUPHAR_IN_KERNEL void repeat_in_tiles(Index<D> const& size, Index<D> const& margin, int rounds,
                                        SmallField<T, D> const& out, auto const& prepare,
                                        auto const& step) {
    constexpr int turns = 2;
    __shared__ T values[2][turns * block];
    auto const edges = filled<D>(tile_edge(D));
    auto const inner = edges - 2 * margin;
    auto const tiles = vec<D>([&](auto j) { return (size[j] - 1) / inner[j] + 1; });
    wait_for_previous(small_count(tiles) == 1);
    for (int n = blockIdx.x; n < small_count(tiles); n += gridDim.x) {
      auto const tile = small_cell(tiles, n);
      auto const lower = vec<D>([&](auto j) { return tile[j] * inner[j]; });
      auto const own = overlap<D>({lower, lower + inner}, {{}, size});
      Region<D> const all{lower - margin, own.upper + margin};
      auto const cells = vec<turns>(
          [&](auto k) { return all.lower + small_cell(edges, threadIdx.x + k * block); });
      auto const value = [&](int round, int k) {
        return &values[round % 2][threadIdx.x + k * block];
      };
      auto const kept = vec<turns>([&](auto k) {
        return all.contains(cells[k]) ? prepare(cells[k], *value(0, k))
                                      : decltype(prepare(size, **values))();
      });
#pragma unroll 1
      for (int round = 0; round < rounds; ++round) {
        __syncthreads();
        each<turns>([&](auto k) {
          *value(round + 1, k) = all.grown(-1).contains(cells[k])
                                     ? step(kept[k], seen_from(value(round, k), edges), round)
                                     : *value(round, k);
        });
      }
      each<turns>([&](auto k) {
        if (own.contains(cells[k])) out(cells[k]) = *value(rounds, k);
      });
      __syncthreads();
    }
  }

 private:
  struct Share {
    int first;
    int end;
    bool alone;
  };

  NUPHAR_IN_KERNEL static Share share(int cells) {
    bool const alone = cells <= cells_alone;
    int const part = alone ? cells : 32 * ((cells - 1) / (32 * gridDim.x) + 1);
    int const start = blockIdx.x * part;
    return {start + static_cast<int>(threadIdx.x), min(start + part, cells), alone};
  }

  /// Waits until the previous loop is done. `alone` says that the first block takes all of the
  /// next.
  NUPHAR_IN_KERNEL void wait_for_previous(bool alone) {
    if (started_ && ((alone && alone_) || gridDim.x == 1)) {
      __syncthreads();
    } else if (started_) {
      cooperative_groups::this_grid().sync();
    }
    started_ = true;
    alone_ = alone;
  }

  bool started_ = false;
  bool alone_ = false;
};

template <class Work>
__global__ void __launch_bounds__(FusedLoops::block, 1)
    fused_kernel(__grid_constant__ Work const work) {
  FusedLoops loops;
  work(loops);
}

template <class Work>
void launch_fused(char const* label, int cells, Work work) {
  launch_cuda(label, [&](cudaStream_t stream) {
    if (cells <= FusedLoops::cells_alone) {
      fused_kernel<<<1, FusedLoops::block, 0, stream>>>(work);
      return;
    }
    // The blocks must all run at once, so flows that work side by side each take a share of the
    // GPU.
    int const share = space().cuda_device_prop().multiProcessorCount / working_side_by_side();
    int const blocks = clamp(share, 1, divide_up(cells, 256));
    void* arguments[] = {&work};
    check_cuda(label, cudaLaunchCooperativeKernel(reinterpret_cast<void*>(fused_kernel<Work>),
                                                  blocks, FusedLoops::block, arguments, 0, stream));
  });
}

}  // namespace nuphar::detail
