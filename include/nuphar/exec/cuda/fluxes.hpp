// Fluxes on an NVIDIA GPU. A block of threads marches along z with a tile of cells. The layers of u
// around it lie in a ring in shared memory, which is filled some layers ahead. A neighbour in
// the ring needs no arithmetic for its address. That arithmetic is what limits a plain loop.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "nuphar/exec/cuda/launch.hpp"
#include "nuphar/exec/kokkos/launch.hpp"
#include "nuphar/exec/small_field.hpp"

namespace nuphar::detail {

template <class T, int D>
inline constexpr bool can_march = D == 3 && std::is_floating_point_v<T> && !NUPHAR_CHECK_BOUNDS;

/// A thread's view of the ring, from one layer below its cell to two above.
template <class T>
struct Window {
  static constexpr int packet = 16 / sizeof(T);  ///< The values in one copy.
  static constexpr int rows = 8 / sizeof(T);     ///< The cells of a thread, along y.
  static constexpr int threads = 128;
  static constexpr int tile_x = 32;
  static constexpr int tile_y = threads / tile_x * rows;
  static constexpr int pitch = tile_x + 2 * packet;
  static constexpr int lines = tile_y + 2 * ghosts;
  static constexpr int layer = 3 * lines * pitch;
  static constexpr int ring = 7;

  Vec<T const*, 4> layers;
  Index<3> cell;

  __device__ __forceinline__ T operator()(Index<3> const& I, int c) const {
    Index<3> const K = I - cell;
    return layers[K[2] + 1][(c * lines + K[1]) * pitch + K[0]];
  }
};

/// Starts to copy the layer of a tile whose lowest cell is `corner`, and the cells around it.
template <class T, class Faces>
__device__ __forceinline__ void fetch_layer(Faces const& u, Index<3> const& corner,
                                            Index<3> const& upper, T* layer) {
  using W = Window<T>;
  constexpr int across = W::pitch / W::packet;
  each<divide_up(across * W::lines, W::threads)>([&](auto turn) {
    int const n = threadIdx.x + turn * W::threads;
    Index<3> const I = corner + Index<3>{(n % across - 1) * W::packet, n / across - ghosts, 0};
    if (n >= across * W::lines || max<3>([&](auto j) { return I[j] - upper[j]; }) >= ghosts) return;
    each<3>([&](auto c) {
      __pipeline_memcpy_async(layer + c * W::lines * W::pitch + n * W::packet, &u(I, c), 16);
    });
  });
  __pipeline_commit();
}

template <class Out, class Balance>
struct MarchingTiles {
  using T = typename Balance::Value;
  using W = Window<T>;

  Region<3> cells;
  Index<3> counts;
  int depth;  ///< The layers of a tile.
  Out out;
  Balance balance;

  __device__ __forceinline__ void operator()(unsigned block, int thread) const {
    __shared__ alignas(16) T ring[W::ring * W::layer];
    Index<3> const tile = small_cell(counts, block);
    Index<3> const corner =
        cells.lower + Index<3>{tile[0] * W::tile_x, tile[1] * W::tile_y, tile[2] * depth};
    Index<3> const upper = with(cells.upper, 2, min(corner[2] + depth, cells.upper[2]));
    Index<3> const place{thread % W::tile_x, thread / W::tile_x * W::rows, 0};
    T* const own = ring + (place[1] + ghosts) * W::pitch + place[0] + W::packet;

#pragma unroll 1
    for (int n = 0; n < W::ring - 1; ++n)
      fetch_layer(balance.u, corner + (n - 2) * delta(2), upper, ring + n * W::layer);
    // Where the window's layers lie in the ring, then those under way, and then the free one.
    auto slots = vec<W::ring>([](auto n) { return n * W::layer; });
    Vec<Vec<T, 3>, W::rows> from_below{};
#pragma unroll 1
    for (int k = -1; corner[2] + k < upper[2]; ++k) {
      __pipeline_wait_prior(W::ring - 5);
      __syncthreads();
      fetch_layer(balance.u, corner + (k + W::ring - 2) * delta(2), upper,
                  ring + slots[W::ring - 1]);
      Index<3> const I = opaque(corner + place + k * delta(2));
      W const u{vec<4>([&](auto n) -> T const* { return own + slots[n]; }), I};
      slots = vec<W::ring>([&](auto n) { return slots[(n + 1) % W::ring]; });
      auto const upwards = [&](auto row) {
        return balance.flux(u, I + row * delta(1) + delta(2), 2);
      };
      if (k < 0 || I[0] >= upper[0] || I[1] >= upper[1]) {
        from_below = vec<W::rows>(upwards);
        continue;
      }
      auto const values = vec<W::rows>([&](auto row) {
        Index<3> const J = I + row * delta(1);
        auto const above = upwards(row);
        auto const loss = sum<2>([&](auto j) {
                            return balance.flux(u, J + delta(j), j) - balance.flux(u, J, j);
                          }) +
                          (above - from_below[row]);
        from_below[row] = above;
        return balance.formula(with(J, 1, min(J[1], upper[1] - 1)),
                               vec<3>([&](auto c) { return u(J, c); }), loss);
      });
      // A row beyond the last writes to that last one, which then writes its own value over it.
      each<W::rows>([&](auto n) {
        int const row = W::rows - 1 - n;
        out.set(with(I, 1, min(I[1] + row, upper[1] - 1)), values[row]);
      });
    }
  }
};

/// Along x, the cells must start at a multiple of 4 from the first of u's, so that copies align.
template <class Out, class Balance>
void march(char const* label, Region<3> const& cells, Out const& out, Balance const& balance) {
  using W = Window<typename Balance::Value>;
  Index<3> counts{divide_up(cells.extent(0), W::tile_x), divide_up(cells.extent(1), W::tile_y), 1};
  // Each march starts with four more layers, but a large GPU needs some 2,000 blocks.
  auto const depth =
      static_cast<int>(clamp(std::int64_t{small_count(counts)} * cells.extent(2) / 2048, 4, 32));
  counts[2] = divide_up(cells.extent(2), depth);
  // Four resident blocks, with more registers for each, are quicker than five.
  launch_blocks<W::threads, 4>(label, small_count(counts),
                               MarchingTiles<Out, Balance>{cells, counts, depth, out, balance});
}

}  // namespace nuphar::detail
