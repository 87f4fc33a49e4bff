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
  /// A spare row lies between the layers, so that a tile's first and last rows need no branch.
  static constexpr int pitch = threads + across;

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
    __shared__ Packet room[(2 * ring + 2) * pitch + across];
    Index<3> const tile = small_cell(counts, block);
    Index<3> const lower = cells.lower + vec<3>([&](auto j) { return tile[j] * edges[j]; });
    Region<3> const own = overlap(cells, {lower, lower + edges});
    Index<3> const within = small_cell(Index<3>{across, rows, 1}, thread);
    Index<3> const place = lower + Index<3>{(within[0] - 1) * length, within[1] - 2, 0};
    Packet* const mine = room + across + thread;
    chain.is_alike_along_z(own) ? march<true>(own, place, mine) : march<false>(own, place, mine);
  }

  /// Takes one thread through its tile, from the packet at `place` upwards. If the stencils are
  /// `Alike` on all layers, they get the first layer's indices, so that their coefficients are
  /// computed only once.
  template <bool Alike>
  __device__ __forceinline__ void march(Region<3> const& own, Index<3> const& place,
                                        Packet* mine) const {
    int const layers = own.extent(2);
    bool const reads = place[0] < own.upper[0] + 2 && place[1] < own.upper[1] + 2;
    bool const writes = own.contains(place);
    auto const input_of = [&](int k) { return mine + (k & (ring - 1)) * pitch; };
    auto const source_below = [&](int k) { return input_of(k) + ring * pitch; };
    auto const fetch = [&](int k, int slot) {
      if (reads && k < layers + 2) {
        __pipeline_memcpy_async(input_of(slot), &chain.input(place + k * delta(2)), 16);
        if (k >= 0)
          __pipeline_memcpy_async(source_below(slot), &chain.source(place + (k - 1) * delta(2)),
                                  16);
      }
      __pipeline_commit();
    };
    each<ring>([&](auto n) { fetch(n - 2, n - 1); });
    __pipeline_wait_prior(ring - 2);
    // These hold the latest layers of the input, of the first results and of the source.
    Vec<Packet, 3> x{{{}, *input_of(-1), *input_of(0)}};
    Vec<Packet, 3> y{};
    Vec<Packet, 2> source{};
    // Layer k of the input lies in `slot`.
    auto const take_layer = [&](int k, int slot) {
      Packet* const shared_y = mine + (2 * ring + (slot & 1)) * pitch;
      *shared_y = y[2];
      __syncthreads();
      fetch(k + ring - 1, slot + ring - 1);
      __pipeline_wait_prior(ring - 2);
      x = {{x[1], x[2], *input_of(slot + 1)}};
      source = {{source[1], *source_below(slot + 1)}};
      auto const on_layer = [&](int layer) { return Alike ? place : place + layer * delta(2); };
      auto const first = [&](auto const&... terms) { return chain.first(terms...); };
      y = {{y[1], y[2], applied(first, on_layer(k), x, input_of(slot), source[1])}};
      if (!writes || k < 1) return;
      auto const second = [&](auto const&... terms) { return chain.second(terms...); };
      store(place + (k - 1) * delta(2), applied(second, on_layer(k - 1), y, shared_y, source[0]));
    };
    // Within a whole turn of the ring, the slots are constants and no register has to be moved.
    constexpr int turn = Alike ? ring : 1;
#pragma unroll 1
    for (int k = -1;; k += turn) {
#pragma unroll
      for (int n = 0; n < turn; ++n) {
        if (k + n > layers) return;
        take_layer(k + n, Alike ? n : k + 1);
      }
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
