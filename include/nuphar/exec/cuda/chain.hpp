// Two stencils in a row, in one pass over memory on an NVIDIA GPU. A block of threads marches along
// z with a tile of cells and a rim around it. Each thread takes a short run of cells along x,
// called a packet, and keeps its neighbours along z in registers. It finds the others in shared
// memory, which is filled some layers ahead.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "nuphar/exec/cuda/launch.hpp"
#include "nuphar/exec/kokkos/launch.hpp"
#include "nuphar/exec/small_field.hpp"

namespace nuphar::detail {

template <class Out, class Chain>
struct ChainTiles {
  using T = typename Out::Value;
  static constexpr int length = 16 / sizeof(T);  ///< The cells of a packet.
  struct alignas(16) Packet : Vec<T, length> {};

  static constexpr int across = 18;  ///< The packets of a tile along x, with a rim of one.
  static constexpr int rows = 14;    ///< Those along y, with a rim of two.
  static constexpr int threads = across * rows;
  static constexpr int ring = 4;  ///< The layers of each field in shared memory.

  Region<3> cells;
  Out out;
  Chain chain;
  Index<3> edges;  ///< The cells of a tile, without the rim.
  Index<3> counts = vec<3>([&](auto j) { return divide_up(cells.extent(j), edges[j]); });

  /// Applies stencil(J, view, source) to the packet that starts at cell I. `column` has that packet
  /// between those below and above it, and `shared` points to it in its layer.
  __device__ __forceinline__ static Packet applied(auto const& stencil, Index<3> const& I,
                                                   Vec<Packet, 3> const& column,
                                                   Packet const* shared, Packet const& source) {
    Vec<Packet, 2> const along_y{{shared[-across], shared[across]}};
    return {vec<length>([&](auto n) {
      auto const view = [&](Index<3> const& J) {
        Index<3> const K = J - I;
        if (K[0] < 0) return shared[-1][length - 1];
        if (K[0] == length) return shared[1][0];
        return K[1] == 0 ? column[1 + K[2]][K[0]] : along_y[int{K[1] > 0}][n];
      };
      return stencil(I + n * delta(0), view, source[n]);
    })};
  }

  __device__ __forceinline__ void operator()(unsigned block, unsigned thread) const {
    __shared__ Packet room[(2 * ring + 2) * threads];
    Packet* const mine = room + thread;
    auto const input_of = [&](int layer) { return mine + (layer & (ring - 1)) * threads; };
    auto const source_below = [&](int layer) { return input_of(layer) + ring * threads; };
    Index<3> const tile = small_cell(counts, block);
    Index<3> const lower = cells.lower + vec<3>([&](auto j) { return tile[j] * edges[j]; });
    Region<3> const own = overlap(cells, {lower, lower + edges});
    Index<3> const within = small_cell(Index<3>{across, rows, 1}, thread);
    Index<3> const place = lower + Index<3>{(within[0] - 1) * length, within[1] - 2, 0};
    bool const reads = place[0] < own.upper[0] + 2 && place[1] < own.upper[1] + 2;
    auto const fetch = [&](int layer) {
      if (reads && layer < own.upper[2] + 2) {
        __pipeline_memcpy_async(input_of(layer), &chain.input(with(place, 2, layer)), 16);
        if (layer >= lower[2])
          __pipeline_memcpy_async(source_below(layer), &chain.source(with(place, 2, layer - 1)),
                                  16);
      }
      __pipeline_commit();
    };
    each<ring>([&](auto k) { fetch(lower[2] - 2 + k); });
    __pipeline_wait_prior(ring - 2);
    // These hold the latest layers of the input, of the first results and of the source.
    Vec<Packet, 3> x{{{}, *input_of(lower[2] - 2), *input_of(lower[2] - 1)}};
    Vec<Packet, 3> y{};
    Vec<Packet, 2> source{};
#pragma unroll 1
    for (int layer = lower[2] - 1; layer <= own.upper[2]; ++layer) {
      Packet* const shared_y = mine + (2 * ring + (layer & 1)) * threads;
      *shared_y = y[2];
      __syncthreads();
      fetch(layer + ring - 1);
      __pipeline_wait_prior(ring - 2);
      // The first and the last row only fetch for their neighbours.
      if (within[1] == 0 || within[1] == rows - 1) continue;
      x = {{x[1], x[2], *input_of(layer + 1)}};
      source = {{source[1], *source_below(layer + 1)}};
      Index<3> const I = with(place, 2, layer);
      auto const first = [&](auto const&... terms) { return chain.first(terms...); };
      y = {{y[1], y[2], applied(first, I, x, input_of(layer), source[1])}};
      if (!own.contains(I - delta(2))) continue;
      auto const second = [&](auto const&... terms) { return chain.second(terms...); };
      store(I - delta(2), applied(second, I - delta(2), y, shared_y, source[0]));
    }
  }

  __device__ __forceinline__ void store(Index<3> const& I, Packet const& values) const {
    T* const first = &out(I);
    if (I[0] + length <= cells.upper[0]) {
      *reinterpret_cast<Packet*>(first) = values;
      return;
    }
    each<length - 1>([&](auto n) {
      if (I[0] + n < cells.upper[0]) first[n] = values[n];
    });
  }
};

/// Along x, the cells must start at a multiple of 4 from the first of the fields', so that packets
/// align.
template <class Out, class Chain>
void launch_chain(char const* label, Region<3> const& cells, Out const& out, Chain const& chain) {
  using Tiles = ChainTiles<Out, Chain>;
  Index<3> edges{(Tiles::across - 2) * Tiles::length, Tiles::rows - 4, 0};
  // Each march starts with four more layers, but a large GPU needs some 2,000 blocks.
  edges[2] = static_cast<int>(clamp(cells.size() / (edges[0] * edges[1]) / 2048, 8, 32));
  Tiles const tiles{cells, out, chain, edges};
  launch_blocks<Tiles::threads, 3>(label, small_count(tiles.counts), tiles);
}

}  // namespace nuphar::detail
