// A pocket is a connected set of open cells that has no open face to any other cell, nor to a fixed
// side. The fluid inside a hollow body is one. In a pocket, the Poisson problem has a solution only
// if its right-hand side sums to zero there, and that solution may be shifted by any constant.
#pragma once

#include <numeric>
#include <vector>

#include "nuphar/exec/atomic.hpp"
#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// Finds the pockets of a grid, and takes sums over each.
template <int D>
class Pockets {
 public:
  explicit Pockets(Grid<D> const& grid) : grid_(grid), own_(share_of(grid.cells())) {}

  int count() const { return count_; }

  /// In each cell of a pocket, this field holds the pocket's number, from 1 to count(). In all
  /// other cells it is zero.
  Field<double, D> const& numbers() const { return numbers_; }

  /// Finds the pockets for the weights w. Each cell starts with a label of its own, and takes the
  /// lowest label that it is connected to. The ghosts beyond the sides stay zero, and so pass that
  /// label on to all cells that are connected to a fixed side.
  template <class Weights>
  void find(Weights const& w) {
    if (counter_.size() == 0) {
      numbers_ = Field<double, D>("pockets", grid_);
      counter_ = allocate<int>("pockets", 1);
    }
    Region<D> const cells = grid_.cells();
    auto const label = numbers_;
    auto const first_label = KOKKOS_LAMBDA(Index<D> I) { return 1.0 + double(cells.rank(I)); };
    assign(
        "label cells", own_, label,
        KOKKOS_LAMBDA(Index<D> I) { return diagonal(w, I) > 0 ? first_label(I) : 0.0; });
    spread_lowest(w, true);

    // One cell of each pocket has kept its first label. It draws the pocket's number, which the
    // other cells of its rank copy, and which then spreads to the other ranks.
    std::vector<double> counts(rank_count());
    counts[this_rank()] = reduce(
        "count pockets", own_,
        KOKKOS_LAMBDA(Index<D> I) { return label(I) == first_label(I) ? 1.0 : 0.0; });
    join_ranks(counts, counts.size());
    count_ = static_cast<int>(std::accumulate(counts.begin(), counts.end(), 0.0));
    if (count_ == 0) return;
    fill(counter_,
         static_cast<int>(std::accumulate(counts.begin(), counts.begin() + this_rank(), 1.0)));
    int* const counter = counter_.data();
    double const last = count_;
    for_each(
        "number pockets", own_, KOKKOS_LAMBDA(Index<D> I) {
          if (label(I) == first_label(I)) label(I) = -Kokkos::atomic_fetch_add(counter, 1);
        });
    Region<D> const own = own_;
    for_each(
        "number pockets", own, KOKKOS_LAMBDA(Index<D> I) {
          if (label(I) == 0) return;
          Index<D> const J = label(I) < 0 ? I : origin_of(cells, label(I));
          label(I) = own.contains(J) ? abs(label(J)) : last;
        });
    if (count_ > 1 && rank_count() > 1) spread_lowest(w, false);
  }

  /// Gives the sums of the N numbers terms(I) over the cells of each pocket, from the first to the
  /// last. The sums are taken in whole numbers, so that their order does not matter.
  template <int N, class Terms>
  std::vector<Vec<double, N>> sums(Terms const& terms) {
    auto const label = numbers_;
    auto const largest = reduce_terms<N, 0>(
        "largest in pockets", grid_.cells(), KOKKOS_LAMBDA(Index<D> I) {
          Vec<double, N> const values = label(I) > 0 ? terms(I) : Vec<double, N>{};
          return vec<N>([&](auto k) { return abs(values[k]); });
        });
    auto const cells = static_cast<double>(grid_.cells().size());
    auto const unit =
        vec<N>([&](auto k) { return largest[k] > 0 ? 0x1p-62 * cells * largest[k] : 1; });
    int const sums = N * count_;
    reserve(totals_, "pockets", sums);
    fill(totals_, 0);
    std::uint64_t* const totals = totals_.data();
    int const end = own_.upper[D - 1];
    for_each(
        "sums over pockets", line_starts(D - 1), KOKKOS_LAMBDA(Index<D> I) {
          Vec<double, N> run{};
          for (; I[D - 1] < end; ++I[D - 1]) {
            if (label(I) == 0) continue;
            run += terms(I);
            if (I[D - 1] + 1 < end && label(I + delta(D - 1)) == label(I)) continue;
            std::uint64_t* const total = totals + N * static_cast<std::int64_t>(label(I) - 1);
            for (int k = 0; k < N; ++k) add_atomically(total[k], std::int64_t(run[k] / unit[k]));
            run = {};
          }
        });
    auto whole = download(totals_, sums);
    add_over_ranks(whole);
    std::vector<Vec<double, N>> result(count_);
    for (int n = 0; n < sums; ++n)
      result[n / N][n % N] = unit[n % N] * double(static_cast<std::int64_t>(whole[n]));
    return result;
  }

  /// Subtracts from x and y in each cell the two amounts that stand at its number in the list.
  template <class T>
  void subtract(std::vector<Vec<double, 2>> const& amounts, Field<T, D> const& x,
                Field<T, D> const& y) {
    upload(amounts_, "pockets", amounts);
    auto const label = numbers_;
    Vec<double, 2> const* const list = amounts_.data();
    for_each(
        "level pockets", own_, KOKKOS_LAMBDA(Index<D> I) {
          Vec<double, 2> const& amount = list[static_cast<int>(label(I))];
          x(I) -= T(amount[0]);
          y(I) -= T(amount[1]);
        });
  }

  /// Carries the lowest labels through the open faces, along each axis in turn and in both
  /// directions, until they no longer change. Labels that name cells can take `shortcuts`.
  template <class Weights>
  void spread_lowest(Weights const& w, bool shortcuts) const {
    auto const label = numbers_;
    auto const is_unsettled = KOKKOS_LAMBDA(Index<D> I) {
      return sum<D>([&](auto j) {
        return double((w(I, j) > 0 && label(I - delta(j)) < label(I)) ||
                      (w(I + delta(j), j) > 0 && label(I + delta(j)) < label(I)));
      });
    };
    exchange_ghosts(grid_, label, 1);
    do {
      for (int j = 0; j < D; ++j) {
        int const length = own_.extent(j);
        for_each(
            "spread labels", line_starts(j), KOKKOS_LAMBDA(Index<D> start) {
              for (int k = 0; k < length; ++k) {
                Index<D> const I = start + k * delta(j);
                if (w(I, j) > 0) label(I) = min(label(I), label(I - delta(j)));
              }
              for (int k = length; k > 0; --k) {
                Index<D> const I = start + k * delta(j);
                if (w(I, j) > 0) label(I - delta(j)) = min(label(I - delta(j)), label(I));
              }
            });
      }
      exchange_ghosts(grid_, label, 1);
      if (shortcuts) merge_labels(w);
    } while (reduce_max("unsettled labels", grid_.cells(), is_unsettled) > 0);
  }

  /// Where two labels meet, the cell that the higher one names takes the lower one, and all that
  /// have its label follow it. A winding passage is then labelled in a few rounds.
  template <class Weights>
  void merge_labels(Weights const& w) const {
    auto const label = numbers_;
    Region<D> const cells = grid_.cells();
    Region<D> const own = own_;
    for_each(
        "merge labels", own, KOKKOS_LAMBDA(Index<D> I) {
          double const mine = label(I);
          double const lowest = min<2 * D>([&](auto n) {
            Index<D> const face = I + n % 2 * delta(n / 2);
            return w(face, n / 2) > 0 ? label(I + (2 * (n % 2) - 1) * delta(n / 2)) : mine;
          });
          if (!(lowest < mine)) return;
          Index<D> const J = origin_of(cells, mine);
          if (own.contains(J) && lowest < label(J)) Kokkos::atomic_fetch_min(&label(J), lowest);
        });
    for_each(
        "merge labels", own, KOKKOS_LAMBDA(Index<D> I) {
          for (double mine = label(I); mine > 0;) {
            Index<D> const J = origin_of(cells, mine);
            if (!own.contains(J) || !(label(J) < mine)) return;
            label(I) = mine = label(J);
          }
        });
    exchange_ghosts(grid_, label, 1);
  }

  /// Gives the cell that a label started in.
  NUPHAR_INLINE static Index<D> origin_of(Region<D> const& cells, double label) {
    return cells.cell(static_cast<std::int64_t>(label) - 1);
  }

 private:
  /// Gives the first cell of each of this rank's lines of cells along axis j.
  Region<D> line_starts(int j) const {
    return own_.along(j, own_.lower[j], min(own_.lower[j] + 1, own_.upper[j]));
  }

  Grid<D> grid_;
  Region<D> own_;
  int count_ = 0;
  Field<double, D> numbers_;
  Buffer<int> counter_;
  Buffer<Vec<double, 2>> amounts_;
  Buffer<std::uint64_t> totals_;
};

}  // namespace nuphar::detail
