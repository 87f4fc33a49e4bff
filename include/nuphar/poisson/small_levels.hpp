// The part of a multigrid cycle that runs on small levels, in one launch.
#pragma once

#include <span>

#include "nuphar/poisson/brick.hpp"
#include "nuphar/poisson/level.hpp"

namespace nuphar::detail {

/// Finds z on the finest of the small levels, from that level's r. It fills no ghosts, and instead
/// reads the cells across a periodic side directly.
template <class T, int D, bool Absorbs>
class SmallLevels {
 public:
  /// With a `response` from response_of, that gives z on the last of the levels.
  SmallLevels(std::span<MultigridLevel<T, D> const> all, Schedule<T> const& schedule,
              Films<T, D> const& films, T const* response = nullptr)
      : schedule_(schedule), films_(films), response_(response) {
    for (auto const& level : all) {
      levels_[count_++] = {level.geometry,
                           small(level.r),
                           {small(level.z), small(level.spare)},
                           small(level.w),
                           Absorbs ? small(level.c).origin : nullptr};
    }
  }

  template <class Loops>
  NUPHAR_IN_KERNEL void operator()(Loops& loops) const {
    int const last = count_ - 1;
    for (int l = 1; l < last; l += 2) restrict_from(loops, l - 1, l + 1 < last);
    solve_last(loops);
    for (int l = last - 1; l >= 0; --l) {
      if constexpr (Loops::has_tiles && sizeof(typename Own::Values) <= 32) {
        BrickTiles<D> const tiles(levels_[l].geometry.grid, schedule_(levels_[l].geometry).count);
        if (tiles.pay()) {
          smooth_in_tiles(loops, l, tiles);
          continue;
        }
      }
      smooth(loops, l);
    }
  }

 private:
  using Own = Brick<T, D, Absorbs>;

  static SmallField<T, D> small(auto const& whole) {
    RawField const field = raw_field(whole);
    return {reinterpret_cast<T*>(field.origin), vec<D>([&](auto j) {
              return static_cast<int>(field.stride[j < D - 1 ? j + 1 : 3] / field.stride[0]);
            })};
  }

  NUPHAR_INLINE Index<D> const& size(int l) const { return levels_[l].geometry.grid.size; }

  /// Restricts r from level l to the next, or to the next two.
  NUPHAR_IN_KERNEL void restrict_from(auto& loops, int l, bool twice) const {
    auto const& r = levels_[l].r;
    auto const& next = levels_[l + 1].r;
    if (!twice)
      return loops(size(l + 1), [&](Index<D> const& I) { next(I) = restricted<T>(r, I); });
    loops(size(l + 2), [&](Index<D> const& I) {
      Region<D> const cells{{}, size(l + 1)};
      auto const child = [&](int n) { return 2 * I + corner_of<D>(n); };
      auto const sums =
          vec<(1 << D)>([&](auto n) { return restricted<T>(r, cells.nearest(child(n))); });
      T total = 0;
      each<(1 << D)>([&](auto n) {
        if (cells.contains(child(n))) total += next(child(n)) = sums[n];
      });
      levels_[l + 2].r(I) = total;
    });
  }

  /// Finds z on the last level, which has a response or else just one cell.
  NUPHAR_IN_KERNEL void solve_last(auto& loops) const {
    auto const& level = levels_[count_ - 1];
    auto const& cells = size(count_ - 1);
    auto const r = [&](Index<D> const& I) {
      return count_ > 1 ? restricted<T>(levels_[count_ - 2].r, I) : level.r(I);
    };
    if (response_ != nullptr) {
      return loops.template multiply<most_tabulated>(
          response_, small_count(cells), [&](int n) { return r(small_cell(cells, n)); },
          [&](int n, T z) { level.z[0](small_cell(cells, n)) = z; });
    }
    loops(cells, [&](Index<D> const& I) {
      Row<T, D, Absorbs> row(level, I);
      row.r = r(I);
      Sweeps<T> const& sweeps = schedule_(level.geometry);
      T z = 0;
      for (int k = 0; k < sweeps.count; ++k)
        z = row.swept([&](Index<D> const& K) { return K == Index<D>{} ? z : 0; }, sweeps.omega[k]);
      level.z[0](I) = z;
    });
  }

  /// Interpolates to the cells of level l that lie in cell I of the next coarser level.
  NUPHAR_INLINE Prolongation<T, D> prolongation(int l, Index<D> const& I) const {
    return {levels_[l + 1].geometry, levels_[l].geometry, levels_[l + 1].w, films_, I};
  }

  NUPHAR_INLINE auto interpolated(int l, Prolongation<T, D> const& children) const {
    auto const& coarse = levels_[l + 1];
    return children(
        [&](Index<D> const& J) { return coarse.z[0](first_copy(coarse.geometry.grid, J)); });
  }

  /// Interpolates to level l and sweeps it, with a loop for each sweep.
  NUPHAR_IN_KERNEL void smooth(auto& loops, int l) const {
    auto const& level = levels_[l];
    Sweeps<T> const& sweeps = schedule_(level.geometry);
    // Sweeps alternate between the two arrays, and the last must write to z.
    auto const input = [&](int k) -> auto& { return level.z[(sweeps.count - k) % 2]; };
    loops.repeat(
        size(l + 1), 1, [&](Index<D> const& I) { return prolongation(l, I); },
        [&](Prolongation<T, D> const& children, int /*round*/) {
          children.store(interpolated(l, children), input(0));
        });
    loops.repeat(
        size(l + 1), sweeps.count, [&](Index<D> const& I) { return Own(level, I); },
        [&](Own const& brick, int k) {
          auto const z = brick.swept(input(k).origin, sweeps.omega[k]);
          each<(1 << D)>([&](auto n) {
            if (brick.has(n)) input(k + 1).origin[brick.offset(n)] = z[n];
          });
        });
  }

  /// What a thread keeps while it works on a tile.
  struct InTile {
    Own brick;
    Prolongation<T, D> children;
    bool exists;  ///< Beyond a side of the grid, a brick has only zeros.
    bool counts;  ///< Whether it exists, and is no part of the margin.
  };

  /// Does the same in one loop over tiles.
  template <class Loops>
  NUPHAR_IN_KERNEL void smooth_in_tiles(Loops& loops, int l, BrickTiles<D> const& tiles) const {
    auto const& level = levels_[l];
    Sweeps<T> const& sweeps = schedule_(level.geometry);
    constexpr int edge = BrickTiles<D>::edge;
    static_assert(edge * edge * (D == 3 ? edge : 1) <= Loops::block, "Each brick needs a thread.");
    auto const prepare = [&](int number, int thread) {
      Index<D> const tile = small_cell(tiles.counts, number);
      Index<D> const place = small_cell(filled<D>(edge), thread);
      auto const J =
          vec<D>([&](auto j) { return tile[j] * tiles.inner[j] + place[j] - tiles.margin[j]; });
      auto const I = vec<D>([&](auto j) {
        int const count = tiles.bricks[j];
        return level.geometry.grid.periodic[j] ? (J[j] + edge * count) % count : J[j];
      });
      Region<D> const all{{}, tiles.bricks};
      InTile own{Own(level, all.nearest(I)), prolongation(l, all.nearest(I)), all.contains(I),
                 all.contains(J) && Region<D>{{}, tiles.inner}.contains(place - tiles.margin)};
      // The offsets are those of Loops::shown. Along axis j, the next thread's brick lies `stride`
      // further on, and a brick's second cell `second` further. A narrow brick has no second cell.
      int stride = 1;
      each<D>([&](auto j) {
        int const second = Loops::block << j;
        int const here = min(place[j], edge - 1) * stride;
        int const below = max(here - stride, 0);
        int const above = min(here + stride, (edge - 1) * stride);
        bool const skips = tiles.skips[j] > 0;
        own.brick.layers[j] = {skips && I[j] == 0 ? below : below + second, here,
                               skips && own.brick.widths[j] == 1 ? above : here + second, above};
        stride *= edge;
      });
      return own;
    };
    loops.each_tile(small_count(tiles.counts), prepare, [&](InTile const& own) {
      typename Own::Values z{};
      if (own.exists) z = interpolated(l, own.children);
      NUPHAR_NO_UNROLL
      for (int k = 0; k < sweeps.count; ++k) {
        T const* const all = Loops::shown(z);
        if (own.exists) z = own.brick.swept(all, sweeps.omega[k]);
      }
      if (own.counts) own.children.store(z, level.z[0]);
    });
  }

  Vec<SmallLevel<T, D>, most_small_levels> levels_;
  int count_ = 0;
  Schedule<T> schedule_;
  Films<T, D> films_;
  T const* response_;
};

/// Gives the matrix that takes r on the first of some levels to the z that they find for it.
template <class T, int D, bool Absorbs>
Buffer<T> response_of(std::span<MultigridLevel<T, D> const> levels, Films<T, D> const& films) {
  auto const r = levels[0].r;
  auto const z = levels[0].z;
  Region<D> const cells = levels[0].cells;
  auto const count = static_cast<int>(cells.size());
  auto const response = allocate<T>("response", count * count);
  SmallLevels<T, D, Absorbs> const cycle(levels, {.others = coarse_sweeps<T, D>()}, films);
  for (int n = 0; n <= count; ++n) {
    for_each(
        "tabulate", cells, KOKKOS_LAMBDA(Index<D> I) {
          if (n > 0) response(cells.rank(I) * count + n - 1) = z(I);
          r(I) = cells.rank(I) == n ? 1 : 0;
        });
    fused("tabulate", count, cycle);
  }
  return response;
}

}  // namespace nuphar::detail
