// Loops over cells through Kokkos's policies, laid out for a GPU. Each thread takes a short column
// of cells along the last axis, and reads for all of them before it writes any. That keeps enough
// loads in flight to fill the memory bus, and lets the cells share the loads they have in common.
#pragma once

#include <bit>

#include "nuphar/exec/kokkos/teams.hpp"
#include "nuphar/exec/pending.hpp"
#include "nuphar/exec/tiles.hpp"

namespace nuphar::detail {

/// A thread's column has so many cells.
inline constexpr int column_depth = 4;

/// What a loop writes to can ask for shorter columns, if its formulas read many values.
template <class Write>
inline constexpr int depth_for = column_depth;

template <class Write>
requires requires { decltype(Write::out)::column_depth; }
inline constexpr int depth_for<Write> = decltype(Write::out)::column_depth;

/// How a loop wants its cells to be shared out.
struct Sharing {
  int most_layers;
  /// Up to so many cells, each gets a thread of its own, since there are threads to spare.
  std::int64_t small;
  /// A loop that would have a few times so many blocks takes more layers in each instead.
  int few_blocks = 0;
};

/// Divides numbers below 2^31 by a multiplication, because a GPU has no instruction for division.
struct Divisor {
  unsigned value = 1;
  unsigned shift = 31 + std::bit_width(value - 1);
  unsigned factor = static_cast<unsigned>((std::uint64_t{1} << shift) / value + 1);

  NUPHAR_INLINE unsigned quotient(unsigned n) const {
    return static_cast<unsigned>(std::uint64_t{n} * factor >> shift);
  }
};

// Each kind of cell set has a plan. It tells how many blocks of threads the set needs, and calls
// visit(I, n) for each column of n cells, from I upwards, that falls to one thread of one block.

template <int D, int Depth>
struct RegionPlan {
  static constexpr int depth = D == 1 ? 1 : Depth;

  Region<D> region;
  int height;                ///< The cells of a column, which is `depth` or 1.
  Index<D> shift;            ///< A block has 2^shift threads along each axis.
  Vec<Divisor, D> counts{};  ///< The boxes of cells along each axis.
  int layers = 1;            ///< A block takes so many boxes in turn, along the last axis.
  std::int64_t blocks = 1;

  RegionPlan(Region<D> const& cells, Sharing sharing)
      : region(cells), height(cells.size() <= sharing.small ? 1 : depth) {
    int bits_left = block_shift;
    for (int j = 0; j < D; ++j) {
      int const threads = j == D - 1 ? divide_up(region.extent(j), height) : region.extent(j);
      shift[j] = j == D - 1 ? bits_left : 0;
      while (shift[j] < min(bits_left, 6) && (1 << shift[j]) < threads) ++shift[j];
      bits_left -= shift[j];
      int const boxes = divide_up(threads, 1 << shift[j]);
      // Layers share the cost of a block's reduction, but a large GPU needs some 2,000 blocks.
      if (j == D - 1)
        layers = static_cast<int>(clamp(blocks * boxes / 2048, 1, sharing.most_layers));
      if (j == D - 1 && blocks > 0 && blocks * boxes <= 4 * std::int64_t{sharing.few_blocks})
        layers = max(divide_up(boxes, max(sharing.few_blocks / static_cast<int>(blocks), 1)), 1);
      blocks *= divide_up(boxes, layers);
      counts[j] = {static_cast<unsigned>(max(boxes, 1))};
    }
  }

  NUPHAR_INLINE void columns(unsigned block, unsigned thread, auto const& visit) const {
    Index<D> I;
    for (int j = 0; j < D - 1; ++j) {
      unsigned const next = counts[j].quotient(block);
      I[j] = region.lower[j] + static_cast<int>(((block - next * counts[j].value) << shift[j]) +
                                                (thread & ((1 << shift[j]) - 1)));
      if (I[j] >= region.upper[j]) return;
      block = next;
      thread >>= shift[j];
    }
    NUPHAR_NO_UNROLL
    for (int k = 0; k < layers; ++k) {
      I[D - 1] = region.lower[D - 1] +
                 height * static_cast<int>(((block * layers + k) << shift[D - 1]) + thread);
      visit(I, min(height, region.upper[D - 1] - I[D - 1]));
    }
  }
};

template <int D, int Depth>
struct OutsidePlan : RegionPlan<D, Depth> {
  Tiles<D> tiles;

  NUPHAR_INLINE void columns(unsigned block, unsigned thread, auto const& visit) const {
    RegionPlan<D, Depth>::columns(block, thread, [&](Index<D> const& I, int n) {
      if (n > 0 && (tiles.size == 0 || tiles.slot(I) < 0)) visit(I, n);
    });
  }
};

/// Tiles are few and their formulas are long, so here each cell has a thread of its own.
template <int D>
struct InsidePlan {
  static constexpr int depth = 1;

  Inside<D> cells;
  std::int64_t blocks =
      divide_up<std::int64_t>(std::int64_t{cells.tiles.size} * tile_cells<D>, block_threads);

  NUPHAR_INLINE void columns(unsigned block, unsigned thread, auto const& visit) const {
    auto const n = std::int64_t{block} * block_threads + thread;
    auto const slot = n / tile_cells<D>;
    if (slot >= cells.tiles.size) return;
    auto const I = int{tile_edge} * cells.tiles.list[slot] +
                   Tiles<D>::cell_in_tile(static_cast<int>(n % tile_cells<D>));
    if (cells.region.contains(I)) visit(I, 1);
  }
};

template <int Depth, int D>
RegionPlan<D, Depth> plan(Region<D> const& cells, Sharing sharing) {
  return {cells, sharing};
}

template <int Depth, int D>
OutsidePlan<D, Depth> plan(Outside<D> const& cells, Sharing sharing) {
  return {{cells.region, sharing}, cells.tiles};
}

template <int Depth, int D>
InsidePlan<D> plan(Inside<D> const& cells, Sharing /*sharing*/) {
  return {cells};
}

/// Hides from nvcc how an index was made. It may otherwise fail to see that two cells of a column
/// read the same neighbour.
template <int D>
NUPHAR_INLINE Index<D> opaque(Index<D> I) {
#ifdef __CUDA_ARCH__
#pragma unroll
  for (int j = 0; j < D; ++j) asm volatile("" : "+r"(I[j]));
#endif
  return I;
}

/// Calls take(I, values) for each of a thread's columns, with a Vec of read(J) over its cells J.
template <class Plan, class Read>
NUPHAR_INLINE void read_columns(Plan const& plan, unsigned block, unsigned thread, Read const& read,
                                auto const& take) {
  plan.columns(block, thread, [&]<int D>(Index<D> const& lowest, int n) {
    auto const column = [&]<int N>(Axis<N>, Index<D> const& I) {
      take(I, vec<N>([&](auto k) { return read(I + k * delta(D - 1)); }));
    };
    if constexpr (on_gpu && Plan::depth > 1) {
      if (n == Plan::depth) return column(Axis<Plan::depth>{}, opaque(lowest));
    }
    NUPHAR_NO_UNROLL
    for (int k = 0; k < n; ++k) column(Axis<1>{}, opaque(lowest + k * delta(D - 1)));
  });
}

template <class Plan, class Read, class Write>
struct LoopKernel {
  Plan plan;
  Read read;
  Write write;

  NUPHAR_INLINE void operator()(std::int64_t n) const {
    read_columns(plan, static_cast<unsigned>(n >> block_shift),
                 static_cast<unsigned>(n) % block_threads, read,
                 [&]<int D, class V, int N>(Index<D> const& I, Vec<V, N> const& values) {
                   each<N>([&](auto k) { write(I + k * delta(D - 1), values[k]); });
                 });
  }
};

/// A row of cells, or a count, needs no plan, which leaves more registers for its formula.
template <class Read, class Write>
struct RowKernel {
  int first;
  Read read;
  Write write;

  NUPHAR_INLINE void operator()(std::int64_t n) const {
    Index<1> const I{first + static_cast<int>(n)};
    write(I, read(I));
  }
};

/// One thread's terms of a reduction. A team takes one block of the plan.
template <class Rule, class Plan, class Read, class Write>
struct BlockTerms {
  Plan plan;
  Read read;
  Write write;

  NUPHAR_INLINE auto operator()(ReductionTeam const& team) const {
    auto total = Rule::identity();
    auto const add = [&]<int D, class V, int N>(Index<D> const& I, Vec<V, N> const& values) {
      auto terms = write(I, values[0]);
      each<N - 1>([&](auto k) {
        terms = Rule::join(terms, write(I + (k + 1) * delta(D - 1), values[k + 1]));
      });
      total = Rule::join(total, terms);
    };
    for (int first = 0; first < block_threads; first += ReductionTeam::threads)
      read_columns(plan, team.number, first + team.thread, read, add);
    return total;
  }
};

/// One thread's terms in the second pass of a large reduction, which joins the totals of blocks.
template <class Rule>
struct PartialTerms {
  static constexpr int teams = 16;

  typename Rule::Values const* partial;
  int count;

  NUPHAR_INLINE auto operator()(ReductionTeam const& team) const {
    constexpr int threads = ReductionTeam::threads;
    auto total = Rule::identity();
    for (int n = team.number * threads + team.thread; n < count; n += teams * threads)
      total = Rule::join(total, partial[n]);
    return total;
  }
};

/// Calls write(I, read(I)) for each cell.
template <class Cells, class Read, class Write>
void launch(char const* label, Cells const& cells, Read const& read, Write const& write) {
  // A loop that reads ahead does best with all the registers that it can use. One that reads
  // nothing ahead relies on many resident blocks to keep loads in flight.
  constexpr int resident = std::is_empty_v<Read> ? 0 : 1;
  // A column of large values would crowd the registers, and its long code the instruction cache.
  using Value = std::invoke_result_t<Read const&, Index<Cells::dimensions>>;
  auto threads = plan<(sizeof(Value) > 32 ? 1 : depth_for<Write>)>(cells, {1, 1 << 17});
  // Rows in the same group find each other's cells in the nearest cache.
  launch_range<resident, resident == 0 ? 64 : 128>(
      label, threads.blocks * block_threads,
      LoopKernel<decltype(threads), Read, Write>{threads, read, write});
}

template <class Read, class Write>
void launch(char const* label, Region<1> const& row, Read const& read, Write const& write) {
  launch_range(label, row.size(), RowKernel<Read, Write>{row.lower[0], read, write});
}

/// Joins write(I, read(I)) over the cells.
template <class Rule, class Cells, class Read, class Write>
Pending<Rule::size, Rule::sums> launch_reduction(char const* label, Cells const& cells,
                                                 Read const& read, Write const& write) {
  using Values = typename Rule::Values;
  static_assert(Rule::size <= 256, "Reduce at most 256 numbers at once.");
  // The host joins the totals of a few blocks sooner than a second kernel would.
  constexpr int few_blocks = 256;
  auto threads = plan<column_depth>(cells, {16, few_blocks * block_threads / 2, few_blocks});
  auto const blocks = static_cast<int>(threads.blocks);
  BlockTerms<Rule, decltype(threads), Read, Write> terms{threads, read, write};
  if (blocks <= few_blocks) return {.coming = {team_totals<Rule>(label, blocks, std::move(terms))}};
  auto* const partial = reinterpret_cast<Values*>(partial_sums(std::size_t{Rule::size} * blocks));
  // The short formulas of the solver's loops over a grid do better with fewer registers.
  constexpr int resident =
      sizeof(TermOf<Cells, Read, Write>) == 4 && decltype(threads)::depth > 1 ? 3 : 1;
  launch_teams<block_threads, resident>(
      label, blocks, StoreTotal<Rule, decltype(terms)>{std::move(terms), partial});
  return {.coming = {team_totals<Rule>(label, PartialTerms<Rule>::teams,
                                       PartialTerms<Rule>{partial, blocks})}};
}

}  // namespace nuphar::detail
