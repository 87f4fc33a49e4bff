// Loops on an NVIDIA GPU, in Kokkos's stream. Each thread takes a short column of cells along the
// last axis, and reads for all of them before it writes any. That keeps enough loads in flight to
// fill the memory bus, and lets the cells share the loads and fluxes that they have in common.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "nuphar/exec/buffer.hpp"
#include "nuphar/exec/reduction.hpp"
#include "nuphar/exec/tiles.hpp"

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
    // Layers share their block's reduction. But it takes some 2,000 blocks to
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

/// A loop that reads ahead does best with all the registers that it can use. One that cannot relies
/// on many small blocks to keep loads in flight.
template <class Read>
inline constexpr bool reads_ahead = !std::is_empty_v<Read>;

/// Hides from nvcc how an index was made. Else it may not see that two neighbours are the same.
template <int D>
__device__ __forceinline__ Index<D> opaque(Index<D> I) {
#pragma unroll
  for (int j = 0; j < D; ++j) asm volatile("" : "+r"(I[j]));
  return I;
}

/// Calls take(I, values) with a Vec of what it has read in the cells from I upwards.
template <class Plan, class Read>
__device__ __forceinline__ void read_columns(Plan const& plan, Read const& read, auto const& take) {
  plan.columns([&]<int D>(Index<D> const& lowest, int n) {
    auto const column = [&]<int N>(Axis<N>, Index<D> const& I) {
      take(I, vec<N>([&](auto k) { return read(I + k * delta(D - 1)); }));
    };
    if constexpr (Plan::depth > 1) {
      if (n == Plan::depth) return column(Axis<Plan::depth>{}, opaque(lowest));
    }
#pragma unroll 1
    for (int k = 0; k < n; ++k) column(Axis<1>{}, opaque(lowest + k * delta(D - 1)));
  });
}

template <class Plan, class Read, class Write>
__global__ void __launch_bounds__(block_threads, reads_ahead<Read> ? 1 : 0)
    loop_kernel(__grid_constant__ Plan const plan, __grid_constant__ Read const read,
                __grid_constant__ Write const write) {
  read_columns(plan, read, [&]<int D, class V, int N>(Index<D> const& I, Vec<V, N> const& values) {
    each<N>([&](auto k) { write(I + k * delta(D - 1), values[k]); });
  });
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

/// Where the blocks of a reduction meet. If there is a `result`, the last to arrive joins the
/// values of all.
template <class Rule>
struct Meeting {
  typename Rule::Values* partial;
  unsigned* arrived;
  typename Rule::Values* result;

  __device__ __noinline__ void operator()(typename Rule::Values total) const {
    unsigned const blocks = gridDim.x * gridDim.y;
    join_block<Rule>(total, partial[blockIdx.y * gridDim.x + blockIdx.x]);
    if (result == nullptr) return;
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
      __threadfence();
      last = atomicInc(arrived, blocks - 1) == blocks - 1;
      if (last) __threadfence();
    }
    if (__syncthreads_or(last) == 0) return;
    total = Rule::identity();
#pragma unroll 1
    for (unsigned n = threadIdx.x; n < blocks; n += block_threads)
      total = Rule::join(total, partial[n]);
    join_block<Rule>(total, *result);
  }
};

template <class Rule, class Plan, class Read, class Write>
__global__ void __launch_bounds__(block_threads, 1)
    tally_kernel(__grid_constant__ Plan const plan, __grid_constant__ Read const read,
                 __grid_constant__ Write const write, __grid_constant__ Meeting<Rule> const meet) {
  auto total = Rule::identity();
  read_columns(plan, read, [&]<int D, class V, int N>(Index<D> const& I, Vec<V, N> const& values) {
    auto terms = write(I, values[0]);
    each<N - 1>([&](auto k) {
      terms = Rule::join(terms, write(I + (k + 1) * delta(D - 1), values[k + 1]));
    });
    total = Rule::join(total, terms);
  });
  meet(total);
}

template <class Rule, class Work>
__global__ void __launch_bounds__(block_threads)
    team_kernel(__grid_constant__ Work const work, typename Rule::Values* out) {
  join_block<Rule>(work(blockIdx.x, threadIdx.x, block_threads), out[blockIdx.x]);
}

/// What launches share, for as long as Kokkos runs.
struct CudaState {
  cudaStream_t stream = Kokkos::Cuda().cuda_stream();
  Buffer<double> partial;
  Buffer<unsigned> arrived{"blocks", 1};
  Kokkos::View<std::uint64_t*, Kokkos::CudaHostPinnedSpace> results;

  static CudaState& get() { return while_kokkos_runs<CudaState>(); }
};

inline void check_cuda(char const* label, cudaError_t status) {
  if (status == cudaSuccess) return;
  throw Error(Error::Kind::resources, std::string("CUDA failed in or before '") + label +
                                          "': " + cudaGetErrorString(status));
}

/// Values that a kernel writes into the host's memory. Watching them arrive is faster than waiting
/// for the kernel to end.
template <class Rule>
class Delivery {
 public:
  using Values = typename Rule::Values;
  static_assert(Rule::size <= block_threads, "reduce at most 256 numbers at once");

  explicit Delivery(int count) : numbers_(std::size_t{Rule::size} * count) {
    auto& room = CudaState::get().results;
    if (numbers_ > room.size()) room = std::decay_t<decltype(room)>("results", 2 * numbers_ + 256);
    bits_ = room.data();
    std::fill_n(bits_, numbers_, blank);
  }

  Values* place() const { return reinterpret_cast<Values*>(bits_); }

  std::span<Values const> await(char const* label) const {
    cudaError_t status = cudaGetLastError();
    std::uint64_t const volatile* const bits = bits_;
    for (std::size_t n = 0, looks = 1; n < numbers_ && status == cudaSuccess; ++looks) {
      n += bits[n] != blank ? 1 : 0;
      if (looks % (1 << 18) != 0) continue;
      status = cudaStreamSynchronize(CudaState::get().stream);
      break;
    }
    check_cuda(label, status);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return {place(), numbers_ / Rule::size};
  }

 private:
  static constexpr std::uint64_t blank = 0x7FF5'5555'5555'5555;  ///< A NaN that no sum gives.

  std::size_t numbers_;
  std::uint64_t* bits_;
};

/// Calls write(I, read(I)) for each cell.
template <class Cells, class Read, class Write>
void launch(char const* label, Cells const& cells, Read const& read, Write const& write) {
  auto const threads = plan(cells, 1);
  dim3 const grid = threads.grid();
  if (grid.x == 0 || grid.y == 0) return;
  loop_kernel<<<grid, block_threads, 0, CudaState::get().stream>>>(threads, read, write);
  check_cuda(label, cudaGetLastError());
}

/// Joins write(I, read(I)) over the cells.
template <class Rule, class Cells, class Read, class Write>
auto launch_tally(char const* label, Cells const& cells, Read const& read, Write const& write) {
  using Values = typename Rule::Values;
  auto const threads = plan(cells, 16);
  dim3 const grid = threads.grid();
  int const blocks = grid.x * grid.y;
  if (blocks == 0) return Rule::identity();

  // The host joins the values of a few blocks sooner than one of them would.
  bool const few = blocks <= 128;
  auto& state = CudaState::get();
  reserve(state.partial, "partial sums", std::int64_t{blocks} * Rule::size);
  Delivery<Rule> const delivery(few ? blocks : 1);
  Meeting<Rule> const meet{few ? delivery.place() : reinterpret_cast<Values*>(state.partial.data()),
                           state.arrived.data(), few ? nullptr : delivery.place()};
  tally_kernel<<<grid, block_threads, 0, state.stream>>>(threads, read, write, meet);
  auto total = Rule::identity();
  for (Values const& values : delivery.await(label)) total = Rule::join(total, values);
  return total;
}

/// For each team, joins work(team, lane, lanes) over its lanes.
template <class Rule, class Work>
auto launch_teams(char const* label, int teams, Work const& work) {
  Delivery<Rule> const totals(teams);
  if (teams > 0)
    team_kernel<Rule><<<teams, block_threads, 0, CudaState::get().stream>>>(work, totals.place());
  auto const values = totals.await(label);
  return std::vector<typename Rule::Values>(values.begin(), values.end());
}

}  // namespace nuphar::detail
