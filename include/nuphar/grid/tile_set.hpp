#pragma once

#include "nuphar/exec/kokkos/scan.hpp"
#include "nuphar/exec/loops.hpp"
#include "nuphar/exec/tiles.hpp"

namespace nuphar::detail {

/// The smallest region that holds the cells of some tiles.
template <int D>
Region<D> cells_around(Tiles<D> const& tiles) {
  if (tiles.size == 0) return {};
  auto const ends = reduce_terms<2 * D, 0>(
      "bound tiles", as_cells(tiles.size), KOKKOS_LAMBDA(Index<1> slot) {
        Index<D> const tile = tiles.list[slot[0]];
        return vec<2 * D>([&](auto k) { return k < D ? -1.0 * tile[k % D] : tile[k % D] + 1.0; });
      });
  return {vec<D>([&](auto j) { return -tile_edge * static_cast<int>(ends[j]); }),
          vec<D>([&](auto j) { return tile_edge * static_cast<int>(ends[D + j]); })};
}

/// Owns a set of tiles over a region. It starts empty.
template <int D>
class TileSet {
 public:
  explicit TileSet(Region<D> const& cells) : all_(tiles_over(cells)) {}

  Tiles<D> tiles() const {
    return {all_.upper - all_.lower, slots_.data(), list_.data(), size_,
            static_cast<int>(-all_.rank({}))};
  }

  /// Replaces the set by the tiles for which wanted(tile) holds. Those of `kept`, which is a set
  /// over the same region, belong to it in any case, and have the same slots.
  template <class Wanted>
  void select(Wanted const& wanted, Tiles<D> const& kept = {}) {
    reserve(slots_, "tile slots", all_.size());
    reserve(list_, "tile list", all_.size());
    auto const all = all_;
    auto* const slots = slots_.data();
    auto* const list = list_.data();
    for_each(
        "select tiles", all, KOKKOS_LAMBDA(Index<D> tile) {
          int const slot = kept.size > 0 ? kept.slots[all.rank(tile)] : -1;
          if (slot >= 0) list[slot] = tile;
          slots[all.rank(tile)] = slot < 0 && wanted(tile) ? kept.size : slot;
        });
    size_ = kept.size + number_selected(
                            "number tiles", static_cast<int>(all.size()),
                            KOKKOS_LAMBDA(int n) { return slots[n] >= kept.size; },
                            KOKKOS_LAMBDA(int n, int number) {
                              slots[n] = kept.size + number;
                              list[kept.size + number] = all.cell(n);
                            });
  }

 private:
  Region<D> all_;
  Buffer<int> slots_;
  Buffer<Index<D>> list_;
  int size_ = 0;
};

/// Owns a list of some tiles of a set. It has no slots, and so serves only for loops Inside it.
template <int D>
class TileSubset {
 public:
  Tiles<D> tiles() const { return {.list = list_.data(), .size = size_}; }

  /// Lists the tiles in which wanted(I) holds for any of these cells.
  template <class Wanted>
  void select(Inside<D> const& cells, Wanted const& wanted) {
    Tiles<D> const all = cells.tiles;
    reserve(marks_, "tile list", all.size);
    reserve(list_, "tile list", all.size);
    fill(marks_, 0);
    auto* const marks = marks_.data();
    auto* const list = list_.data();
    for_each(
        "select tiles", cells, KOKKOS_LAMBDA(Index<D> I) {
          if (wanted(I)) marks[all.slot(I)] = 1;
        });
    size_ = number_selected(
        "number tiles", all.size, KOKKOS_LAMBDA(int slot) { return marks[slot] > 0; },
        KOKKOS_LAMBDA(int slot, int number) { list[number] = all.list[slot]; });
  }

 private:
  Buffer<int> marks_;
  Buffer<Index<D>> list_;
  int size_ = 0;
};

}  // namespace nuphar::detail
