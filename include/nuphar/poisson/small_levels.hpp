// The part of a multigrid cycle that runs on small levels, in one launch.
#pragma once

#include <span>

#include "nuphar/poisson/level.hpp"
#include "nuphar/poisson/steps.hpp"

namespace nuphar::detail {

/// Finds z on the finest of the small levels, from that level's r. It fills no ghosts, and instead
/// reads the cells across a periodic side directly.
template <class T, int D, bool Absorbs>
class SmallLevels {
 public:
  /// With a `response` from response_of, that gives z on the last of the levels.
  SmallLevels(std::span<MultigridLevel<T, D> const> all, Schedule<T> const& schedule,
              Films<T, D> const& films, T* response = nullptr)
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
    for (int l = 1; l < count_; ++l) {
      loops(levels_[l].geometry.grid.size,
            [&](Index<D> const& I) { levels_[l].r(I) = restricted<T>(levels_[l - 1].r, I); });
    }
    if (response_ != nullptr) respond(loops, levels_[count_ - 1]);
    for (int l = count_ - (response_ != nullptr ? 2 : 1); l >= 0; --l) {
      if constexpr (Loops::has_tiles) {
        // A tile needs a margin of one cell for each sweep, unless it reaches from side to side.
        Grid<D> const& grid = levels_[l].geometry.grid;
        auto const cut = vec<D>([&](auto j) {
          return int{grid.size[j] > (grid.periodic[j] ? 1 : Loops::tile_edge(D) - 2)};
        });
        if (D == 2 || cut == Index<D>{}) {
          smooth_tiles(loops, l,
                       filled<D>(1) + max(schedule_(levels_[l].geometry).count - 1, 0) * cut);
          continue;
        }
      }
      smooth_cells(loops, l);
    }
  }

 private:
  struct View {
    LevelGeometry<D> geometry;
    SmallField<T, D> r;
    Vec<SmallField<T, D>, 2> z;  ///< The solution, and the array that sweeps alternate with.
    SmallField<T, D> w;
    T const* c;  ///< The absorption, which is laid out as r is.
  };

  static SmallField<T, D> small(auto const& whole) {
    RawField const field = raw_field(whole);
    return {reinterpret_cast<T*>(field.origin), vec<D>([&](auto j) {
              return static_cast<int>(field.stride[j < D - 1 ? j + 1 : 3] / field.stride[0]);
            })};
  }

  /// A cell's row of the linear system.
  struct Row {
    Vec<Vec<T, 2>, D> w{};
    T r = 0;
    T c = 0;

    Row() = default;

    NUPHAR_INLINE Row(View const& level, Index<D> const& I)
        : w(vec<D>([&](auto j) {
            return Vec<T, 2>{level.w(I, j), level.w(I + delta(j), j)};
          })),
          r(level.r(I)),
          c(Absorbs ? level.c[level.r.offset(I)] : 0) {}

    /// Gives the cell's value after a sweep. The indices of z count from this cell.
    NUPHAR_INLINE T swept(auto const& z, T omega) const {
      return relaxed(
          with_absorption<Absorbs>([&](Index<D> const& K, int j) { return w[j][K[j]]; },
                                   [&](Index<D> const& /*K*/) { return c; }),
          [&](Index<D> const& /*K*/) { return r; }, z, Index<D>{}, omega);
    }
  };

  NUPHAR_IN_KERNEL void respond(auto& loops, View const& level) const {
    Region<D> const cells = level.geometry.grid.cells();
    int const count = small_count(cells.upper);
    T* const r = response_ + std::ptrdiff_t{count} * count;
    loops(cells.upper, [&](Index<D> const& I) { r[cells.rank(I)] = level.r(I); });
    loops(cells.upper, [&](Index<D> const& I) {
      T const* const row = response_ + cells.rank(I);
      T z = 0;
      NUPHAR_UNROLL_32
      for (int n = 0; n < count; ++n) z += row[std::ptrdiff_t{n} * count] * r[n];
      level.z[0](I) = z;
    });
  }

  /// Interpolates z to the cells of level l that lie in cell I of the next coarser level.
  NUPHAR_INLINE Children<T, D> children(int l, Index<D> const& I) const {
    View const& coarse = levels_[l + 1];
    auto const z = [&](Index<D> const& J) {
      return coarse.z[0](first_copy(coarse.geometry.grid, J));
    };
    return {coarse.geometry, levels_[l].geometry, coarse.w, films_, z, I};
  }

  /// Interpolates to level l and sweeps it, tile by tile.
  NUPHAR_IN_KERNEL void smooth_tiles(auto& loops, int l, Index<D> const& margin) const {
    View const& level = levels_[l];
    Grid<D> const& grid = level.geometry.grid;
    Sweeps<T> const& sweeps = schedule_(level.geometry);
    auto const prepare = [&](Index<D> const& J, T& z) {
      auto const I = vec<D>([&](auto j) {
        return grid.periodic[j] ? (J[j] + margin[j] * grid.size[j]) % grid.size[j] : J[j];
      });
      z = 0;
      if (!grid.cells().contains(I)) return Row();
      if (l + 1 < count_) z = children(l, I / 2)(I - 2 * (I / 2));
      return Row(level, I);
    };
    loops.repeat_in_tiles(
        grid.size, margin, sweeps.count, level.z[0], prepare,
        [&](Row const& row, auto const& z, int k) { return row.swept(z, sweeps.omega[k]); });
  }

  /// Interpolates to level l and sweeps it without tiles, since in 3D the margins would make up
  /// most of a tile.
  NUPHAR_IN_KERNEL void smooth_cells(auto& loops, int l) const {
    View const& level = levels_[l];
    Grid<D> const& grid = level.geometry.grid;
    Sweeps<T> const& sweeps = schedule_(level.geometry);
    // Sweeps alternate between the two arrays, and the last must write to z.
    auto const& first = level.z[sweeps.count % 2];
    bool const coarsest = l + 1 == count_;
    loops(levels_[coarsest ? l : l + 1].geometry.grid.size, [&](Index<D> const& I) {
      if (coarsest) first(I) = 0;
      if (!coarsest) children(l, I).store(first);
    });
    struct Cell {
      Row row;
      int place;
      Vec<Vec<int, 2>, D> neighbours;
    };
    auto const prepare = [&](Index<D> const& I) {
      auto const place = [&](Index<D> const& J) { return level.r.offset(first_copy(grid, J)); };
      return Cell{{level, I}, level.r.offset(I), vec<D>([&](auto j) {
                    return Vec<int, 2>{place(I - delta(j)), place(I + delta(j))};
                  })};
    };
    loops.repeat(grid.size, sweeps.count, prepare, [&](Cell const& cell, int k) {
      int const from = (sweeps.count - k) % 2;
      auto const z = [&](Index<D> const& K) {
        int at = cell.place;
        each<D>([&](auto j) { at = K[j] == 0 ? at : cell.neighbours[j][int{K[j] > 0}]; });
        return level.z[from].origin[at];
      };
      level.z[1 - from].origin[cell.place] = cell.row.swept(z, sweeps.omega[k]);
    });
  }

  Vec<View, most_small_levels> levels_;
  int count_ = 0;
  Schedule<T> schedule_;
  Films<T, D> films_;
  T* response_;
};

/// Gives the z that some levels find on the first of them for a unit r in each of its cells in
/// turn. Room for one more such column follows.
template <class T, int D, bool Absorbs>
Buffer<T> response_of(std::span<MultigridLevel<T, D> const> levels, Films<T, D> const& films) {
  auto const r = levels[0].r;
  auto const z = levels[0].z;
  Region<D> const cells = levels[0].cells;
  auto const count = static_cast<int>(cells.size());
  auto const response = allocate<T>("response", count * (count + 1));
  SmallLevels<T, D, Absorbs> const cycle(levels, {.others = coarse_sweeps<T, D>()}, films);
  for (int n = 0; n <= count; ++n) {
    for_each(
        "tabulate", cells, KOKKOS_LAMBDA(Index<D> I) {
          if (n > 0) response((n - 1) * count + cells.rank(I)) = z(I);
          r(I) = cells.rank(I) == n ? 1 : 0;
        });
    fused("tabulate", count, cycle);
  }
  return response;
}

}  // namespace nuphar::detail
