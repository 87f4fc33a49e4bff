// The part of a multigrid cycle that runs on small levels, in one launch.
#pragma once

#include <bit>
#include <span>

#include "nuphar/poisson/level.hpp"
#include "nuphar/poisson/steps.hpp"

namespace nuphar::detail {

/// Finds z on the first of the levels from its r. It fills no ghosts, but looks across periodic
/// sides.
template <class T, int D>
class SmallLevels {
 public:
  SmallLevels(std::span<MultigridLevel<T, D> const> all, Schedule<T> const& schedule)
      : schedule_(schedule) {
    auto const small = [](auto const& field) { return SmallField<T, D>::of(raw_field(field)); };
    for (auto const& level : all) {
      levels_[count_++] = {
          level.scale, small(level.r), {small(level.z), small(level.spare)}, small(level.w)};
    }
  }

  NUPHAR_IN_KERNEL void operator()(Gang& gang) const {
    for (int l = 1; l < count_; ++l) {
      gang(levels_[l].scale.grid.size,
           [&](Index<D> const& I) { levels_[l].r(I) = restricted<T>(levels_[l - 1].r, I); });
    }
    for (int l = count_ - 1; l >= 0; --l) {
      // A tile needs a margin of one cell a sweep, unless it reaches from wall to wall.
      Grid<D> const& grid = levels_[l].scale.grid;
      auto const open = vec<D>(
          [&](auto j) { return int{grid.size[j] > (grid.periodic[j] ? 1 : gang_tile<D> - 2)}; });
      if (D == 2 || open == Index<D>{}) {
        smooth_tiles(gang, l, filled<D>(1) + max(schedule_(levels_[l].scale).count - 1, 0) * open);
      } else {
        smooth_cells(gang, l);
      }
    }
  }

 private:
  struct View {
    LevelGeometry<D> scale;
    SmallField<T, D> r;
    Vec<SmallField<T, D>, 2> z;  ///< And the spare.
    SmallField<T, D> w;
  };

  /// A cell's row of the linear system.
  struct Row {
    Vec<Vec<T, 2>, D> w{};
    T r = 0;

    Row() = default;

    NUPHAR_INLINE Row(View const& level, Index<D> const& I)
        : w(vec<D>([&](auto j) {
            return Vec<T, 2>{level.w(I, j), level.w(I + delta(j), j)};
          })),
          r(level.r(I)) {}

    /// The index of z counts from this cell.
    NUPHAR_INLINE T swept(auto const& z, T omega) const {
      return relaxed([&](Index<D> const& K, int j) { return w[j][K[j]]; },
                     [&](Index<D> const& /*K*/) { return r; }, z, Index<D>{}, omega);
    }
  };

  /// Those of cell I of the level after l.
  NUPHAR_INLINE Children<T, D> children(int l, Index<D> const& I) const {
    View const& coarse = levels_[l + 1];
    auto const z = [&](Index<D> const& J) { return coarse.z[0](first_copy(coarse.scale.grid, J)); };
    return {coarse.scale, levels_[l].scale, coarse.w, z, I};
  }

  /// Interpolates to level l and sweeps it, tile by tile.
  NUPHAR_IN_KERNEL void smooth_tiles(Gang& gang, int l, Index<D> const& margin) const {
    View const& level = levels_[l];
    Grid<D> const& grid = level.scale.grid;
    Sweeps<T> const& sweeps = schedule_(level.scale);
    auto const prepare = [&](Index<D> const& J, T& z) {
      auto const I = vec<D>([&](auto j) {
        return grid.periodic[j] ? (J[j] + margin[j] * grid.size[j]) % grid.size[j] : J[j];
      });
      z = 0;
      if (!grid.cells().contains(I)) return Row();
      if (l + 1 < count_) z = children(l, I / 2)(I - 2 * (I / 2));
      return Row(level, I);
    };
    gang.repeat_in_tiles(
        grid.size, margin, sweeps.count, level.z[0], prepare,
        [&](Row const& row, auto const& z, int k) { return row.swept(z, sweeps.omega[k]); });
  }

  /// The same without tiles, whose margins would be most of them in 3D.
  NUPHAR_IN_KERNEL void smooth_cells(Gang& gang, int l) const {
    View const& level = levels_[l];
    Grid<D> const& grid = level.scale.grid;
    Sweeps<T> const& sweeps = schedule_(level.scale);
    // Sweeps go to and fro, and must end in z.
    gang(levels_[l + 1].scale.grid.size,
         [&](Index<D> const& I) { children(l, I).store(level.z[sweeps.count % 2]); });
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
    gang.repeat(grid.size, sweeps.count, prepare, [&](Cell const& cell, int k) {
      int const from = (sweeps.count - k) % 2;
      auto const z = [&](Index<D> const& K) {
        int at = cell.place;
        each<D>([&](auto j) { at = K[j] == 0 ? at : cell.neighbours[j][int{K[j] > 0}]; });
        return level.z[from].origin[at];
      };
      level.z[1 - from].origin[cell.place] = cell.row.swept(z, sweeps.omega[k]);
    });
  }

  Vec<View, std::bit_width(unsigned{gang_cells})> levels_;
  int count_ = 0;
  Schedule<T> schedule_;
};

}  // namespace nuphar::detail
