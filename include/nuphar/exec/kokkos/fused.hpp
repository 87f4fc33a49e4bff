// A fused launch through Kokkos: one team runs the chain of loops, with a barrier after each.
#pragma once

#include "nuphar/exec/kokkos/teams.hpp"
#include "nuphar/exec/small_field.hpp"

/// Marks a function that only kernels call.
#define NUPHAR_IN_KERNEL NUPHAR_INLINE

namespace nuphar::detail {

/// Each loop runs over a box of cells from 0 to `size`, once the loop before it is done.
struct FusedLoops {
  static constexpr int threads = 512;
  /// Up to so many cells, a fused launch is faster than separate ones.
  static constexpr int most_cells = on_gpu ? 1 << 12 : 1 << 6;
  static constexpr bool has_tiles = false;

  Team<threads> team;

  /// Calls body(I) for each cell.
  template <int D>
  NUPHAR_INLINE void operator()(Index<D> const& size, auto const& body) const {
    for (int n = team.thread; n < small_count(size); n += Team<threads>::threads)
      body(small_cell(size, n));
    team.barrier();
  }

  /// Runs several loops of body(prepare(I), round). Another back end may call `prepare` only once
  /// for all rounds, and before the previous loop is done.
  template <int D>
  NUPHAR_INLINE void repeat(Index<D> const& size, int rounds, auto const& prepare,
                            auto const& body) const {
    for (int round = 0; round < rounds; ++round)
      (*this)(size, [&](Index<D> const& I) { body(prepare(I), round); });
  }

  /// Multiplies the vector x(n) by a square matrix, which is stored row by row, and calls
  /// store(row, value) with the result. It has no more than `MostRows` rows.
  template <int MostRows, class T>
  NUPHAR_INLINE void multiply(T const* matrix, int rows, auto const& x, auto const& store) const {
    (*this)(Index<1>{rows}, [&](Index<1> const& row) {
      T total = 0;
      for (int n = 0; n < rows; ++n) total += matrix[row[0] * rows + n] * x(n);
      store(row[0], total);
    });
  }
};

template <class Work>
struct FusedKernel {
  Work work;

  NUPHAR_INLINE void operator()(Team<FusedLoops::threads> const& team) const {
    FusedLoops loops{team};
    work(loops);
  }
};

/// Calls work(loops) in one launch. Its largest loop has so many cells.
template <class Work>
void launch_fused(char const* label, int /*cells*/, Work const& work) {
  launch_teams<FusedLoops::threads>(label, 1, FusedKernel<Work>{work});
}

}  // namespace nuphar::detail
