// Two stencils in a row, in one pass over memory on an NVIDIA GPU. A warp marches along z with a
// tile of cells and a rim around it. Each of its threads keeps a few rows in registers, and gets
// their neighbours along x from the threads beside it. So no warp waits for another.
#pragma once

#include "nuphar/exec/cuda/launch.hpp"
#include "nuphar/exec/kokkos/launch.hpp"
#include "nuphar/exec/small_field.hpp"

namespace nuphar::detail {

template <class Out, class Chain>
struct ChainTiles {
  using T = typename Out::Value;
  static constexpr int warp = 32;
  static constexpr int threads = 4 * warp;
  static constexpr int width = warp - 4;  ///< The cells of a tile along x, without the rim.
  static constexpr int rows = sizeof(T) == 4 ? 6 : 2;  ///< Those along y.
  static constexpr int depth = 12;                     ///< Those along z.

  Region<3> cells;
  Out out;
  Chain chain;
  int pitch = static_cast<int>(raw_field(out).stride[1] / sizeof(T));
  /// The tiles along each axis.
  Index<3> counts{divide_up(cells.extent(0), int{width}), divide_up(cells.extent(1), int{rows}),
                  divide_up(cells.extent(2), int{depth})};

  /// Gives a view around row n + 1 of the middle one of three layers, which is cell I's.
  template <int N>
  __device__ __forceinline__ static auto around(Index<3> const& I, int n,
                                                Vec<Vec<T, N>, 3> const& layers) {
    T const left = __shfl_up_sync(~0U, layers[1][n + 1], 1);
    T const right = __shfl_down_sync(~0U, layers[1][n + 1], 1);
    return [=, &layers](Index<3> const& J) {
      Index<3> const K = J - I;
      return K[0] < 0 ? left : (K[0] > 0 ? right : layers[1 + K[2]][n + 1 + K[1]]);
    };
  }

  __device__ __forceinline__ void operator()(unsigned block, unsigned thread) const {
    int const lane = thread % warp;
    int const number = block * (threads / warp) + thread / warp;
    if (number >= small_count(counts)) return;
    Index<3> const tile = small_cell(counts, number);
    // The last tile along y overlaps the one before it.
    Index<3> const corner =
        cells.lower + Index<3>{min(tile[0] * width + lane - 2, cells.extent(0) + 1),
                               min(tile[1] * rows, cells.extent(1) - rows), tile[2] * depth};
    bool const writes = lane >= 2 && lane < warp - 2 && corner[0] < cells.upper[0];
    int const end = min(corner[2] + depth, cells.upper[2]);
    auto const fetch = [&]<int Rim>(Axis<Rim>, auto const& field, int layer) {
      T const* const first = &field(with(corner, 2, layer));
      return vec<rows + 2 * Rim>([&](auto n) { return first[(n - Rim) * pitch]; });
    };
    // These hold the latest layers of the input, of the first results and of the source.
    Vec<Vec<T, rows + 4>, 3> x{{{},
                                fetch(Axis<2>{}, chain.input, corner[2] - 2),
                                fetch(Axis<2>{}, chain.input, corner[2] - 1)}};
    Vec<Vec<T, rows + 2>, 3> y{};
    Vec<Vec<T, rows + 2>, 2> source{};
    auto next_x = fetch(Axis<2>{}, chain.input, corner[2]);
    auto next_source = fetch(Axis<1>{}, chain.source, corner[2] - 1);
    auto const inner = chain.inner_at(corner);
#pragma unroll 1
    for (int layer = corner[2] - 1; layer <= end; ++layer) {
      x = {{x[1], x[2], next_x}};
      source = {{source[1], next_source}};
      next_x = fetch(Axis<2>{}, chain.input, min(layer + 2, end + 1));
      next_source = fetch(Axis<1>{}, chain.source, layer + 1);
      Index<3> const lowest = opaque(with(corner, 2, layer));
      auto const apply = [&](auto const& stencils) {
        y = {{y[1], y[2], vec<rows + 2>([&](auto n) {
                Index<3> const J = lowest + (n - 1) * delta(1);
                return stencils.first(J, around(J, n, x), source[1][n]);
              })}};
        return vec<rows>([&](auto n) {
          Index<3> const I = lowest + n * delta(1) - delta(2);
          return stencils.second(I, around(I, n, y), source[0][n + 1]);
        });
      };
      bool const is_inner = chain.is_inner(lowest - delta(1) - delta(2), lowest + rows * delta(1));
      auto const values = __all_sync(~0U, is_inner) ? apply(inner) : apply(chain);
      if (!writes || layer <= corner[2]) continue;
      T* const first = &out(lowest - delta(2));
      each<rows>([&](auto n) { first[n * pitch] = values[n]; });
    }
  }
};

template <class Out, class Chain>
void launch_chain(char const* label, Region<3> const& cells, Out const& out, Chain const& chain) {
  using Tiles = ChainTiles<Out, Chain>;
  Tiles const tiles{cells, out, chain};
  launch_blocks<Tiles::threads, 4>(
      label, divide_up(small_count(tiles.counts), Tiles::threads / Tiles::warp), tiles);
}

}  // namespace nuphar::detail
