// Fluxes on CPU threads. A thread goes through a block of cells row by row, and keeps each row of
// fluxes until the cells on its far side have used it.
#pragma once

#include <vector>

#include "nuphar/exec/cpu/launch.hpp"

namespace nuphar::detail {

template <class T, int D>
inline constexpr bool can_march = true;

/// The fluxes of a block that are still needed.
template <class T, int D>
class FluxRows {
 public:
  static constexpr int length = 256;  ///< A block's cells along x.
  static constexpr int width = 16;    ///< A block's cells along the other axes.

  /// The first value of the row of fluxes along j that starts at cell K of the block.
  T* row(Index<D> const& K, int j) {
    int const n = j == 0 ? 0 : (j == 1 ? 1 : 3 + 2 * K[1]) + K[j] % 2;
    return &values_[pitch * D * n];
  }

  /// The distance in memory from one component of a row to the next.
  static constexpr std::ptrdiff_t pitch = length + 16;

 private:
  std::vector<T> values_ = std::vector<T>(pitch * D * (3 + 2 * width));
};

template <class T, int D, class Out, class Balance>
[[gnu::flatten]] void march_block(Region<D> const& block, Out const& shared_out,
                                  Balance const& shared_balance, FluxRows<T, D>& rows) {
  // As in run_chunk, these copies let the compiler vectorise.
  Out const out = shared_out;              // NOLINT(performance-unnecessary-copy-initialization)
  Balance const balance = shared_balance;  // NOLINT(performance-unnecessary-copy-initialization)
  constexpr auto pitch = FluxRows<T, D>::pitch;
  int const length = block.extent(0);
  Region<D> const starts = block.along(0, block.lower[0], block.lower[0] + 1);
  for (std::int64_t n = 0; n < starts.size(); ++n) {
    Index<D> const first = starts.cell(n);
    Index<D> const K = first - block.lower;
    Index<D> const next = starts.cell(min(n + 1, starts.size() - 1));
    each<D>([&](auto j) {
      // The memory that the next row is the first to need arrives while this row is worked on.
      for (int i = 0; i < length; i += 64 / sizeof(T)) {
        prefetch(balance.u, next + 2 * delta(D - 1) + i * delta(0), j);
        prefetch(out, next + i * delta(0), j);
      }
      for (int side = K[j] == 0 ? 0 : 1; side < (j == 0 ? 1 : 2); ++side) {
        T* const row = rows.row(K + side * delta(j), j);
        Index<D> const start = first + side * delta(j);
        NUPHAR_INDEPENDENT
        for (int i = 0; i < length + (j == 0 ? 1 : 0); ++i) {
          auto const flux = balance.flux(balance.u, start + i * delta(0), j);
          each<D>([&](auto c) { row[c * pitch + i] = flux[c]; });
        }
      }
    });
    auto const low = vec<D>([&](auto j) { return rows.row(K, j); });
    auto const high =
        vec<D>([&](auto j) { return j == 0 ? low[0] + 1 : rows.row(K + delta(j), j); });
    NUPHAR_INDEPENDENT
    for (int i = 0; i < length; ++i) {
      Index<D> const I = first + i * delta(0);
      auto const loss = vec<D>([&](auto c) {
        return sum<D>([&](auto j) { return high[j][c * pitch + i] - low[j][c * pitch + i]; });
      });
      out.set(I, balance.formula(I, vec<D>([&](auto c) { return balance.u(I, c); }), loss));
    }
  }
}

template <int D, class Out, class Balance>
void march(char const* label, Region<D> const& cells, Out const& out, Balance const& balance) {
  using Rows = FluxRows<typename Balance::Value, D>;
  auto const edge = with(filled<D>(Rows::width), 0, Rows::length);
  Region<D> const blocks{{}, vec<D>([&](auto j) { return divide_up(cells.extent(j), edge[j]); })};
  launch_range(label, blocks.size(), [&](std::int64_t n) {
    thread_local Rows rows;
    auto const lower = cells.lower + vec<D>([&](auto j) { return blocks.cell(n)[j] * edge[j]; });
    march_block(overlap(cells, {lower, lower + edge}), out, balance, rows);
  });
}

}  // namespace nuphar::detail
