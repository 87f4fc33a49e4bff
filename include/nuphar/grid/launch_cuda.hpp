// Loops on an NVIDIA GPU, in Kokkos's stream. Each thread takes a short column of cells along the
// last axis, and reads for all of them before it writes any. That keeps enough loads in flight to
// fill the memory bus, and lets the cells share the loads and fluxes that they have in common.
#pragma once

#include <Kokkos_Core.hpp>

#include "nuphar/grid/buffer.hpp"
#include "nuphar/grid/tally.hpp"
#include "nuphar/grid/tiles.hpp"

namespace nuphar::detail {

inline constexpr int block_shift = 8;
inline constexpr int block_threads = 1 << block_shift;

template <int D>
inline constexpr int column_depth = D == 1 ? 1 : 4;

// Each kind of cell set has a plan: a grid of blocks, and a function that calls visit(I, n) for
// each column of n cells that falls to this thread.

template <int D>
struct RegionPlan {
  static constexpr int depth = column_depth<D>;

  Region<D> region;
  Index<D> shift;   ///< A block is 2^shift threads along each axis.
  Index<D> blocks;  ///< Blocks along each axis.
  int layers = 1;   ///< How many of those along the last axis one block of threads takes.

  RegionPlan(Region<D> const& cells, int most_layers) : region(cells) {
    int bits_left = block_shift;
    std::int64_t total = 1;
    for (int j = 0; j < D; ++j) {
      int const threads = j == D - 1 ? divide_up(region.extent(j), depth) : region.extent(j);
      shift[j] = j == D - 1 ? bits_left : 0;
      while (shift[j] < min(bits_left, 6) && (1 << shift[j]) < threads) ++shift[j];
      bits_left -= shift[j];
      blocks[j] = divide_up(threads, 1 << shift[j]);
      total *= blocks[j];
    }
    // Layers share a thread's set-up and its block's reduction. But it takes some 2,000 blocks to
    // keep a large GPU busy, and CUDA allows 65,535 along y.
    layers =
        max(divide_up(blocks[D - 1], 65535), static_cast<int>(clamp(total / 2048, 1, most_layers)));
  }

  dim3 grid() const {
    unsigned across = 1;
    for (int j = 0; j < D - 1; ++j) across *= blocks[j];
    return {across, static_cast<unsigned>(divide_up(blocks[D - 1], layers))};
  }

  __device__ __forceinline__ void columns(auto const& visit) const {
    Index<D> I;
    unsigned block = blockIdx.x;
    unsigned thread = threadIdx.x;
    for (int j = 0; j < D - 1; ++j) {
      unsigned const next = j < D - 2 ? block / blocks[j] : 0;
      I[j] = region.lower[j] + ((block - next * blocks[j]) << shift[j]) +
             (thread & ((1 << shift[j]) - 1));
      if (I[j] >= region.upper[j]) return;
      block = next;
      thread >>= shift[j];
    }
#pragma unroll 1
    for (int k = 0; k < layers; ++k) {
      I[D - 1] =
          region.lower[D - 1] + depth * (((blockIdx.y * layers + k) << shift[D - 1]) + thread);
      visit(I, min(depth, region.upper[D - 1] - I[D - 1]));
    }
  }
};

template <int D>
struct OutsidePlan : RegionPlan<D> {
  Tiles<D> tiles;

  __device__ __forceinline__ void columns(auto const& visit) const {
    RegionPlan<D>::columns([&](Index<D> const& I, int n) {
      if (n > 0 && (tiles.size == 0 || tiles.slot(I) < 0)) visit(I, n);
    });
  }
};

/// Tiles are few and their formulas long, so here each cell has a thread of its own.
template <int D>
struct InsidePlan {
  static constexpr int depth = 1;

  Inside<D> cells;

  dim3 grid() const {
    auto const threads = std::int64_t{cells.tiles.size} * tile_cells<D>;
    return {static_cast<unsigned>(divide_up<std::int64_t>(threads, block_threads))};
  }

  __device__ __forceinline__ void columns(auto const& visit) const {
    auto const thread = std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
    auto const slot = thread / tile_cells<D>;
    if (slot >= cells.tiles.size) return;
    auto const I = int{tile_edge} * cells.tiles.list[slot] +
                   Tiles<D>::cell_in_tile(static_cast<int>(thread % tile_cells<D>));
    if (cells.region.contains(I)) visit(I, 1);
  }
};

template <int D>
RegionPlan<D> plan(Region<D> const& cells, int layers) {
  return {cells, layers};
}

template <int D>
OutsidePlan<D> plan(Outside<D> const& cells, int layers) {
  return {{cells.region, layers}, cells.tiles};
}

template <int D>
InsidePlan<D> plan(Inside<D> const& cells, int /*layers*/) {
  return {cells};
}

/// A loop that reads ahead does best with all the registers that it can use, and with several
/// layers a block. One that cannot relies on many small blocks to keep loads in flight.
template <class Read>
inline constexpr bool reads_ahead = !std::is_empty_v<Read>;

template <class Plan, class Read, class Write>
__device__ __forceinline__ void run_columns(Plan const& plan, Read const& read,
                                            Write const& write) {
  plan.columns([&]<int D>(Index<D> const& I, int n) {
    auto const cell = [&](int k) { return I + k * delta(D - 1); };
    if constexpr (Plan::depth > 1) {
      if (n == Plan::depth) {
        auto const values = vec<Plan::depth>([&](auto k) { return read(cell(k)); });
        each<Plan::depth>([&](auto k) { write(cell(k), values[k]); });
        return;
      }
    }
#pragma unroll 1
    for (int k = 0; k < n; ++k) write(cell(k), read(cell(k)));
  });
}

template <class Plan, class Read, class Write>
__global__ void __launch_bounds__(block_threads, reads_ahead<Read> ? 1 : 0)
    loop_kernel(__grid_constant__ Plan const plan, __grid_constant__ Read const read,
                __grid_constant__ Write const write) {
  run_columns(plan, read, write);
}

/// Joins the values of a block's threads in a fixed order, into `out`.
template <class Rule>
__device__ __forceinline__ void join_block(typename Rule::Values values,
                                           typename Rule::Values& out) {
  constexpr int warps = block_threads / 32;
  __shared__ typename Rule::Values shared[warps];
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    values = Rule::join(
        values, vec<Rule::size>([&](auto k) { return __shfl_down_sync(~0U, values[k], lanes); }));
  }
  if (threadIdx.x % 32 == 0) shared[threadIdx.x / 32] = values;
  __syncthreads();
  if (int const k = threadIdx.x; k < Rule::size) {
    double total = shared[0][k];
    for (int warp = 1; warp < warps; ++warp) total = Rule::join(k, total, shared[warp][k]);
    out[k] = total;
  }
}

template <class Rule, class Plan, class Read, class Write>
__global__ void __launch_bounds__(block_threads, 1)
    tally_kernel(__grid_constant__ Plan const plan, __grid_constant__ Read const read,
                 __grid_constant__ Write const write, typename Rule::Values* partial) {
  auto total = Rule::identity();
  run_columns(plan, read, [&](auto const& I, auto const& value) {
    total = Rule::join(total, write(I, value));
  });
  join_block<Rule>(total, partial[blockIdx.y * gridDim.x + blockIdx.x]);
}

template <class Rule>
__global__ void total_kernel(typename Rule::Values const* partial, int count,
                             typename Rule::Values* result) {
  auto total = Rule::identity();
#pragma unroll 4
  for (int i = threadIdx.x; i < count; i += block_threads) total = Rule::join(total, partial[i]);
  join_block<Rule>(total, *result);
}

template <class Rule, class Work>
__global__ void __launch_bounds__(block_threads)
    team_kernel(__grid_constant__ Work const work, typename Rule::Values* out) {
  join_block<Rule>(work(blockIdx.x, threadIdx.x, block_threads), out[blockIdx.x]);
}

/// What launches share, for as long as Kokkos runs.
struct CudaState {
  static constexpr int most_values = block_threads;

  cudaStream_t stream = Kokkos::Cuda().cuda_stream();
  Buffer<double> partial;
  Kokkos::View<double*, Kokkos::CudaHostPinnedSpace> result{"tally", most_values};

  static CudaState& get() { return while_kokkos_runs<CudaState>(); }
};

inline void check_cuda(char const* label, cudaError_t status) {
  if (status == cudaSuccess) return;
  throw Error(Error::Kind::resources, std::string("CUDA failed in or before '") + label +
                                          "': " + cudaGetErrorString(status));
}

/// Calls write(I, read(I)) for each cell.
template <class Cells, class Read, class Write>
void launch(char const* label, Cells const& cells, Read const& read, Write const& write) {
  auto const threads = plan(cells, reads_ahead<Read> ? 8 : 1);
  dim3 const grid = threads.grid();
  if (grid.x == 0 || grid.y == 0) return;
  loop_kernel<<<grid, block_threads, 0, CudaState::get().stream>>>(threads, read, write);
  check_cuda(label, cudaGetLastError());
}

/// Joins write(I, read(I)) over the cells.
template <class Rule, class Cells, class Read, class Write>
auto launch_tally(char const* label, Cells const& cells, Read const& read, Write const& write) {
  static_assert(Rule::size <= CudaState::most_values, "reduce at most 256 numbers at once");
  using Values = typename Rule::Values;
  auto const threads = plan(cells, 16);
  dim3 const grid = threads.grid();
  int const blocks = grid.x * grid.y;
  if (blocks == 0) return Rule::identity();

  auto& state = CudaState::get();
  reserve(state.partial, "partial sums", std::int64_t{blocks} * Rule::size);
  auto* const partial = reinterpret_cast<Values*>(state.partial.data());
  auto* const result = reinterpret_cast<Values*>(state.result.data());
  tally_kernel<Rule><<<grid, block_threads, 0, state.stream>>>(threads, read, write, partial);
  total_kernel<Rule><<<1, block_threads, 0, state.stream>>>(partial, blocks, result);
  check_cuda(label, cudaGetLastError());
  check_cuda(label, cudaStreamSynchronize(state.stream));
  return Values(*result);
}

/// For each team, joins work(team, lane, lanes) over its lanes.
template <class Rule, class Work>
void launch_teams(char const* label, int teams, Work const& work, typename Rule::Values* out) {
  if (teams == 0) return;
  team_kernel<Rule><<<teams, block_threads, 0, CudaState::get().stream>>>(work, out);
  check_cuda(label, cudaGetLastError());
}

}  // namespace nuphar::detail
