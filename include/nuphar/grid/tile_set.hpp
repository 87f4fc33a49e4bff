#pragma once

#include "nuphar/grid/buffer.hpp"
#include "nuphar/grid/loops.hpp"
#include "nuphar/grid/tiles.hpp"

namespace nuphar::detail {

/// Owns a set of tiles over a region. It starts empty.
template <int D>
class TileSet {
 public:
  explicit TileSet(Region<D> const& cells) : all_(tiles_over(cells)) {}

  Tiles<D> tiles() const {
    return {all_.upper - all_.lower, slots_.data(), list_.data(), size_,
            static_cast<int>(-all_.rank({}))};
  }

  /// Makes it the set of the tiles for which wanted(tile) holds.
  template <class Wanted>
  void select(Wanted const& wanted) {
    reserve(slots_, "tile slots", all_.size());
    reserve(list_, "tile list", all_.size());
    auto const all = all_;
    auto* const slots = slots_.data();
    auto* const list = list_.data();
    for_each(
        "select tiles", all,
        KOKKOS_LAMBDA(Index<D> tile) { slots[all.rank(tile)] = wanted(tile) ? 0 : -1; });
    Kokkos::parallel_scan(
        "number tiles",
        Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, static_cast<int>(all.size())),
        KOKKOS_LAMBDA(int n, int& slot, bool final) {
          if (slots[n] < 0) return;
          if (final) {
            slots[n] = slot;
            list[slot] = all.cell(n);
          }
          ++slot;
        },
        size_);
  }

 private:
  Region<D> all_;
  Buffer<int> slots_;
  Buffer<Index<D>> list_;
  int size_ = 0;
};

}  // namespace nuphar::detail
