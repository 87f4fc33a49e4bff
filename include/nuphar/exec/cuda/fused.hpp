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
  static constexpr int most_cells = 1 << 19;
  static constexpr bool has_tiles = true;

  template <int D>
  NUPHAR_IN_KERNEL void operator()(Index<D> const& size, auto const& body) {
    Share const own = share(small_count(size));
    wait_for_previous(own.alone, [] {});
    for (int n = own.first; n < own.end; n += block) body(small_cell(size, n));
  }

  /// Each thread prepares its first cell only once.
  template <int D>
  NUPHAR_IN_KERNEL void repeat(Index<D> const& size, int rounds, auto const& prepare,
                               auto const& body) {
    Share const own = share(small_count(size));
    // Without a first value, nvcc would hold its registers through all the other loops too.
    decltype(prepare(size)) kept{};
    // With several cells for a thread, no preparation lasts until the next round.
    bool const keeps = own.first + block >= own.end;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      take_turns(
          own.first, own.end, block, own.alone,
          [&](int n) {
            if (round == 0 || !keeps) kept = prepare(small_cell(size, n));
          },
          [&] { body(kept, round); });
    }
  }

  /// Calls body(prepare(tile, thread)) on all threads of one block, for each of so many tiles.
  /// `prepare` may run before the previous loop is done.
  NUPHAR_IN_KERNEL void each_tile(int tiles, auto const& prepare, auto const& body) {
    decltype(prepare(0, 0)) kept{};
    take_turns(
        blockIdx.x, tiles, gridDim.x, tiles == 1, [&](int n) { kept = prepare(n, threadIdx.x); },
        [&] { body(kept); });
  }

  /// Shows N values of each thread to all threads of its block, until the next call. In the result,
  /// value k of thread n lies at k * block + n.
  template <class T, int N>
  NUPHAR_IN_KERNEL static T const* shown(Vec<T, N> const& values) {
    __shared__ T all[N * block];
    __syncthreads();
    each<N>([&](auto k) { all[k * block + threadIdx.x] = values[k]; });
    __syncthreads();
    return all;
  }

  /// Each warp takes whole rows.
  template <int MostRows, class T>
  NUPHAR_IN_KERNEL void multiply(T const* matrix, int rows, auto const& x, auto const& store) {
    wait_for_previous(false, [] {});
    T const* const values = shown(vec<MostRows / block>(
        [&](auto k) -> T { return x(min(static_cast<int>(threadIdx.x) + k * block, rows - 1)); }));
    int const lane = threadIdx.x % 32;
    for (int row = threadIdx.x / 32 * gridDim.x + blockIdx.x; row < rows;
         row += block / 32 * gridDim.x) {
      T total = sum<MostRows / 32>([&](auto k) {
        int const n = lane + 32 * k;
        return matrix[row * rows + min(n, rows - 1)] * (n < rows ? values[n] : T(0));
      });
      for (int apart = 16; apart > 0; apart /= 2) total += __shfl_down_sync(~0U, total, apart);
      if (lane == 0) store(row, total);
    }
  }

 private:
  struct Share {
    int first;
    int end;
    bool alone;
  };

  NUPHAR_IN_KERNEL static Share share(int cells) {
    bool const alone = cells <= block;
    int const part = alone ? cells : 32 * ((cells - 1) / (32 * gridDim.x) + 1);
    int const start = blockIdx.x * part;
    return {start + static_cast<int>(threadIdx.x), min(start + part, cells), alone};
  }

  /// Calls prepare(n) and then work() for the numbers n of a range. The first of them is prepared
  /// during the wait for the previous loop.
  NUPHAR_IN_KERNEL void take_turns(int first, int end, int stride, bool alone, auto const& prepare,
                                   auto const& work) {
    wait_for_previous(alone, [&] {
      if (first < end) prepare(first);
    });
#pragma unroll 1
    for (int n = first; n < end; n += stride) {
      if (n > first) prepare(n);
      work();
    }
  }

  /// Waits until the previous loop is done, and calls meanwhile() once all before that one are.
  /// `alone` says that the first block takes all of the next loop.
  NUPHAR_IN_KERNEL void wait_for_previous(bool alone, auto const& meanwhile) {
    auto const all = cooperative_groups::this_grid();
    bool const local = !started_ || (alone && alone_) || gridDim.x == 1;
#if CUDART_VERSION >= 12020
    using Arrival = cooperative_groups::grid_group::arrival_token;
    bool const splits = !local && !lags_;
    Arrival arrival = splits ? all.barrier_arrive() : Arrival{};
    if (!local && !splits) all.sync();
    meanwhile();
    splits ? all.barrier_wait(static_cast<Arrival&&>(arrival)) : __syncthreads();
#else
    local ? __syncthreads() : all.sync();
    meanwhile();
#endif
    lags_ = started_ && local;
    started_ = true;
    alone_ = alone;
  }

  bool started_ = false;
  bool alone_ = false;
  bool lags_ = false;  ///< Whether the first block may still be at a loop before the previous one.
};

template <class Work>
struct FusedKernel {
  Work work;

  NUPHAR_IN_KERNEL void operator()(unsigned /*block*/, unsigned /*thread*/) const {
    FusedLoops loops;
    work(loops);
  }
};

template <class Work>
void launch_fused(char const* label, int cells, Work const& work) {
  // The blocks must all run at once, so flows that work side by side each take a share of the GPU.
  int const share = space().cuda_device_prop().multiProcessorCount / working_side_by_side();
  int const blocks = cells <= 2 * FusedLoops::block ? 1 : clamp(share, 1, divide_up(cells, 128));
  launch_blocks<FusedLoops::block, 1>(label, blocks, FusedKernel<Work>{work}, blocks > 1);
}

}  // namespace nuphar::detail
