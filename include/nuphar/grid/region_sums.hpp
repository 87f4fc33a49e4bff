// Many sums in one launch, each over the cells of a set of tiles that lie in some regions.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/exec/tiles.hpp"

namespace nuphar::detail {

/// A region within a few of its tiles, from rank `first` on. One team of threads sums it.
template <int D>
struct Patch {
  static constexpr int most_tiles = D == 2 ? 4 : 8;

  int owner;  ///< The sum that it belongs to.
  Region<D> cells;
  int first;

  NUPHAR_INLINE Region<D> tiles() const { return tiles_over(cells); }
};

template <int D, class Formula, class Value>
struct PatchSum {
  Tiles<D> set;
  Patch<D> const* patches;
  Formula formula;

  NUPHAR_INLINE auto operator()(int team, int lane, int lanes) const {
    Patch<D> const patch = patches[team];
    Region<D> const tiles = patch.tiles();
    int const end = static_cast<int>(min(patch.first + Patch<D>::most_tiles, tiles.size()));
    // A team with more lanes than a tile has cells takes several tiles at once.
    int const abreast = max(lanes / tile_cells<D>, 1);
    Value total{};
    for (int n = patch.first + lane / tile_cells<D>; n < end; n += abreast) {
      Index<D> const lowest = int{tile_edge} * tiles.cell(n);
      if (set.slot(lowest) < 0) continue;
      for (int k = lane % tile_cells<D>; k < tile_cells<D>; k += lanes) {
        auto const I = lowest + Tiles<D>::cell_in_tile(k);
        if (patch.cells.contains(I)) formula(patch.owner, I, total);
      }
    }
    return flattened(total);
  }
};

/// Value is a Vec of doubles, or of Duals of them.
template <class Value, int D>
class RegionSums {
 public:
  /// Sum n will run over the regions of a grid that regions(n) gives.
  void arrange(Grid<D> const& grid, int count, auto const& regions) {
    Region<D> const own = share_of(grid.corners());
    count_ = count;
    patches_.clear();
    for (int n = 0; n < count; ++n) {
      for (auto const& cells : regions(n)) {
        Patch<D> patch{n, overlap(resized<D>(cells), own), 0};
        if (patch.cells.size() == 0) continue;
        for (; patch.first < patch.tiles().size(); patch.first += Patch<D>::most_tiles)
          patches_.push_back(patch);
      }
    }
    upload(copy_, "patches", patches_);
  }

  /// formula(n, I, total) adds the share of cell I to sum n. The order is the same on every run.
  template <class Formula>
  std::vector<Value> operator()(char const* label, Tiles<D> const& tiles,
                                Formula const& formula) const {
    KernelScope const scope(label);
    constexpr int size = Number<Value>::count;
    auto const partial = launch_teams<Reduction<size, size>>(
        label, static_cast<int>(patches_.size()),
        PatchSum<D, Formula, Value>{tiles, copy_.data(), formula});
    std::vector<Value> totals(count_);
    for (std::size_t n = 0; n < partial.size(); ++n) {
      Value part;
      std::memcpy(static_cast<void*>(&part), &partial[n], sizeof part);
      totals[patches_[n].owner] += part;
    }
    join_ranks({reinterpret_cast<double*>(totals.data()), totals.size() * size},
               totals.size() * size);
    return totals;
  }

 private:
  int count_ = 0;
  std::vector<Patch<D>> patches_;
  Buffer<Patch<D>> copy_;
};

}  // namespace nuphar::detail
