// Many sums in one launch, such as the loads on many bodies. Each sum runs over the cells of a set
// of tiles that lie in its own regions.
#pragma once

#include "nuphar/exec/kokkos/teams.hpp"
#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/grid.hpp"

namespace nuphar::detail {

/// The part of a sum that one team of threads takes: a few of the tiles that cover a region.
template <int D>
struct SumPart {
  int sum;
  Region<D> cells;
  int first_tile;
  int most_tiles;

  NUPHAR_INLINE Region<D> tiles() const { return tiles_over(cells); }
};

/// One thread's terms of a part.
template <int D, class Formula, class Value>
struct SumPartTerms {
  Tiles<D> set;
  SumPart<D> const* parts;
  Formula formula;

  NUPHAR_INLINE auto operator()(ReductionTeam const& team) const {
    constexpr int threads = ReductionTeam::threads;
    // A team with more threads than a tile has cells takes several tiles at once.
    constexpr int abreast = threads > tile_cells<D> ? threads / tile_cells<D> : 1;
    SumPart<D> const part = parts[team.number];
    Region<D> const tiles = part.tiles();
    int const end = static_cast<int>(min(part.first_tile + part.most_tiles, tiles.size()));
    Value total{};
    for (int n = part.first_tile + team.thread / tile_cells<D>; n < end; n += abreast) {
      Index<D> const lowest = int{tile_edge} * tiles.cell(n);
      if (set.slot(lowest) < 0) continue;
      for (int k = team.thread % tile_cells<D>; k < tile_cells<D>; k += threads) {
        auto const I = lowest + Tiles<D>::cell_in_tile(k);
        if (part.cells.contains(I)) formula(part.sum, I, total);
      }
    }
    return flattened(total);
  }
};

/// Value is a Vec of doubles, or of Duals of doubles.
template <class Value, int D>
class RegionSums {
 public:
  /// Prepares `count` sums. Sum n will run over the regions that regions(n) gives, as far as they
  /// lie in `own`, which no other rank may have a part of.
  void arrange(Region<D> const& own, int count, auto const& regions) {
    count_ = count;
    parts_.clear();
    std::vector<SumPart<D>> wholes;
    std::int64_t tiles = 0;
    for (int n = 0; n < count; ++n) {
      for (auto const& cells : regions(n)) {
        SumPart<D> const whole{n, overlap(resized<D>(cells), own), 0, 0};
        if (whole.cells.size() == 0) continue;
        wholes.push_back(whole);
        tiles += whole.tiles().size();
      }
    }
    // Small parts keep a GPU's threads busy, but the host has to add up their totals.
    int const most_tiles = D == 2 ? 4 : static_cast<int>(clamp(tiles / 512, 1, 8));
    for (SumPart<D> part : wholes) {
      for (part.most_tiles = most_tiles; part.first_tile < part.tiles().size();
           part.first_tile += most_tiles)
        parts_.push_back(part);
    }
    upload(copy_, "parts of sums", parts_);
  }

  /// formula(n, I, total) adds the term of cell I to sum n. The order is the same on every run.
  template <class Formula>
  std::vector<Value> operator()(char const* label, Tiles<D> const& tiles,
                                Formula const& formula) const {
    return await(start(label, tiles, formula));
  }

  /// These are the two halves of that.
  template <class Formula>
  KernelResults start(char const* label, Tiles<D> const& tiles, Formula const& formula) const {
    KernelTimer const timer(label);
    return team_totals<Reduction<size, size>>(
        label, static_cast<int>(parts_.size()),
        SumPartTerms<D, Formula, Value>{tiles, copy_.data(), formula});
  }

  std::vector<Value> await(KernelResults const& results) const {
    std::span<double const> const partial = results.await();
    std::vector<Value> totals(count_);
    for (std::size_t n = 0; n < parts_.size(); ++n) {
      Value part;
      std::memcpy(static_cast<void*>(&part), &partial[n * size], sizeof part);
      totals[parts_[n].sum] += part;
    }
    join_ranks({reinterpret_cast<double*>(totals.data()), totals.size() * size},
               totals.size() * size);
    return totals;
  }

 private:
  static constexpr int size = Number<Value>::count;

  int count_ = 0;
  std::vector<SumPart<D>> parts_;
  Buffer<SumPart<D>> copy_;
};

}  // namespace nuphar::detail
