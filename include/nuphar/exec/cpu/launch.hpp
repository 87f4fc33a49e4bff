// Loops on CPU threads. Threads share out chunks of rows, and each row is a plain loop along x
// that the compiler vectorises. Chunks do not depend on the number of threads, so neither do sums.
#pragma once

#include <vector>

#include "nuphar/exec/pending.hpp"
#include "nuphar/exec/range.hpp"
#include "nuphar/exec/tiles.hpp"

#ifdef __clang__
#define NUPHAR_INDEPENDENT
#else
#define NUPHAR_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace nuphar::detail {

inline constexpr int chunk_cells = 4096;

// Each kind of cell set tells how many chunks it has, and calls visit(I, n) for each run of n
// cells along x in a chunk.

template <int D>
std::int64_t rows_per_chunk(Region<D> const& region) {
  return divide_up(chunk_cells, region.extent(0) + tile_edge);
}

template <int D>
std::int64_t chunks(Region<D> const& region) {
  if (region.size() == 0) return 0;
  return divide_up(region.size() / region.extent(0), rows_per_chunk(region));
}

template <int D>
void runs(Region<D> const& region, std::int64_t chunk, auto const& visit) {
  std::int64_t const first = chunk * rows_per_chunk(region);
  std::int64_t rows = min(rows_per_chunk(region), region.size() / region.extent(0) - first);
  for (Index<D> I = region.cell(first * region.extent(0)); rows > 0; --rows) {
    visit(I, region.extent(0));
    for (int j = 1; j < D && ++I[j] == region.upper[j]; ++j) I[j] = region.lower[j];
  }
}

/// Items of a list may each be costly, so a list is cut into small chunks, up to 4,096 of them.
inline int items_per_chunk(Region<1> const& items) { return max(256, items.extent(0) / 4096); }

inline std::int64_t chunks(Region<1> const& items) {
  return divide_up<std::int64_t>(items.size(), items_per_chunk(items));
}

void runs(Region<1> const& items, std::int64_t chunk, auto const& visit) {
  int const first = items.lower[0] + static_cast<int>(chunk) * items_per_chunk(items);
  visit(Index<1>{first}, min(items_per_chunk(items), items.upper[0] - first));
}

template <int D>
std::int64_t chunks(Outside<D> const& cells) {
  return chunks(cells.region);
}

template <int D>
void runs(Outside<D> const& cells, std::int64_t chunk, auto const& visit) {
  runs(cells.region, chunk, [&](Index<D> const& I, int length) {
    int const last = I[0] + length;
    auto const next_tile = [](int x) { return (x | (tile_edge - 1)) + 1; };
    for (int begin = I[0], end = 0; begin < last; begin = next_tile(end)) {
      end = cells.tiles.size == 0 ? last : begin;
      while (end < last && cells.tiles.slot(with(I, 0, end)) < 0) end = next_tile(end);
      visit(with(I, 0, begin), min(end, last) - begin);
    }
  });
}

template <int D>
inline constexpr int tiles_per_chunk = chunk_cells / 4 / tile_cells<D>;

template <int D>
std::int64_t chunks(Inside<D> const& cells) {
  return divide_up(cells.tiles.size, tiles_per_chunk<D>);
}

template <int D>
void runs(Inside<D> const& cells, std::int64_t chunk, auto const& visit) {
  std::int64_t const end = min((chunk + 1) * tiles_per_chunk<D>, cells.tiles.size);
  for (std::int64_t slot = chunk * tiles_per_chunk<D>; slot < end; ++slot) {
    Region<D> const tile =
        overlap(cells_of(cells.tiles.list[slot], cells.region.upper), cells.region);
    if (tile.size() > 0) runs(tile, 0, visit);
  }
}

// The two loops below work on a local copy of the kernel, and inline all of it. Only then can the
// compiler keep what the kernel captured in registers, and vectorise.
// NOLINTBEGIN(performance-unnecessary-copy-initialization)

template <class Cells, class Read, class Write>
[[gnu::flatten]] void run_chunk(Cells const& cells, std::int64_t chunk, Read const& shared_read,
                                Write const& shared_write) {
  Read const read = shared_read;
  Write const write = shared_write;
  runs(cells, chunk, [&](auto const first, int length) {
    NUPHAR_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      auto const I = first + i * delta(0);
      write(I, read(I));
    }
  });
}

template <class Rule, class Cells, class Read, class Write>
[[gnu::flatten]] auto reduce_chunk(Cells const& cells, std::int64_t chunk, Read const& shared_read,
                                   Write const& shared_write) {
  Read const read = shared_read;
  Write const write = shared_write;
  // A partial result for each lane spares the compiler from reordering a sum. Lanes have the terms'
  // own precision, and so take only a few of them each.
  constexpr int lanes = 64;
  constexpr int most_terms = 16;
  using Term = TermOf<Cells, Read, Write>;
  auto total = Rule::identity();
  auto const empty = vec<Rule::size>([&](auto k) { return filled<lanes>(Term(total[k])); });
  auto partial = empty;
  auto wide = vec<Rule::size>([&](auto k) { return filled<lanes>(total[k]); });
  auto const widen = [&] {
    for (int i = 0; i < lanes; ++i)
      each<Rule::size>(
          [&](auto k) { wide[k][i] = Rule::join(k, wide[k][i], double{partial[k][i]}); });
    partial = empty;
  };
  int terms = 0;
  runs(cells, chunk, [&](auto const first, int length) {
    for (int start = 0; start < length; start += lanes) {
      int const count = min(lanes, length - start);
      NUPHAR_INDEPENDENT
      for (int i = 0; i < count; ++i) {
        auto const I = first + (start + i) * delta(0);
        auto const values = write(I, read(I));
        each<Rule::size>([&](auto k) { partial[k][i] = Rule::join(k, partial[k][i], values[k]); });
      }
      if (++terms % most_terms == 0) widen();
    }
  });
  widen();
  for (int i = 0; i < lanes; ++i) {
    total = Rule::join(total, vec<Rule::size>([&](auto k) { return wide[k][i]; }));
  }
  return total;
}

// NOLINTEND(performance-unnecessary-copy-initialization)

/// Calls write(I, read(I)) for each cell.
template <class Cells, class Read, class Write>
void launch(char const* label, Cells const& cells, Read const& read, Write const& write) {
  launch_range(label, chunks(cells),
               [&](std::int64_t chunk) { run_chunk(cells, chunk, read, write); });
}

/// Joins write(I, read(I)) over the cells.
template <class Rule, class Cells, class Read, class Write>
Pending<Rule::size, Rule::sums> launch_reduction(char const* label, Cells const& cells,
                                                 Read const& read, Write const& write) {
  std::vector<typename Rule::Values> partial(chunks(cells));
  launch_range(label, chunks(cells), [&](std::int64_t chunk) {
    partial[chunk] = reduce_chunk<Rule>(cells, chunk, read, write);
  });
  auto total = Rule::identity();
  for (auto const& values : partial) total = Rule::join(total, values);
  return {total};
}

}  // namespace nuphar::detail
