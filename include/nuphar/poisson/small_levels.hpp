// The part of a multigrid cycle that runs on small levels, in one launch.
#pragma once

#include <bit>
#include <span>

#include "nuphar/poisson/level.hpp"
#include "nuphar/poisson/steps.hpp"

namespace nuphar::detail {

/// The sweeps of a cycle on the finest level, on the next, and on all others.
template <class T>
struct Schedule {
  Vec<Sweeps<T>, 3> sweeps;

  template <int D>
  NUPHAR_INLINE Sweeps<T> const& operator()(Scale<D> const& scale) const {
    return sweeps[min(scale.width - 1, 2)];
  }
};

/// Finds z on the first of the levels from its r. It fills no ghosts, but looks across periodic
/// sides.
template <class T, int D>
struct SmallLevels {
  struct View {
    Scale<D> scale;
    SmallField<T, D> r;
    Vec<SmallField<T, D>, 2> z;  ///< And the spare.
    SmallField<T, D> w;
  };

  /// What a sweep needs of a cell, other than z.
  struct Cell {
    int place;
    Vec<Vec<int, 2>, D> neighbours;
    Vec<Vec<T, 2>, D> w;
    T r;

    Cell() = default;

    NUPHAR_INLINE Cell(View const& level, Index<D> const& I) : place(level.r.offset(I)), r(level.r(I)) {
      each<D>([&](auto j) {
        each<2>([&](auto side) {
          neighbours[j][side] = level.r.offset(first_copy(level.scale.grid, I + (2 * side - 1) * delta(j)));
          w[j][side] = level.w(I + side * delta(j), j);
        });
      });
    }

    /// Here an index counts from this cell.
    NUPHAR_INLINE T swept(T const* z, T omega) const {
      auto const value = [&](Index<D> const& K) {
        int at = place;
        each<D>([&](auto j) { at = K[j] == 0 ? at : neighbours[j][int{K[j] > 0}]; });
        return z[at];
      };
      return relaxed([&](Index<D> const& K, int j) { return w[j][K[j]]; },
                     [&](Index<D> const& /*K*/) { return r; }, value, Index<D>{}, omega);
    }
  };

  Vec<View, std::bit_width(unsigned{gang_cells})> levels;
  int count = 0;
  Schedule<T> schedule;

  SmallLevels(std::span<Level<T, D> const> all, Schedule<T> const& plan) : schedule(plan) {
    auto const small = [](auto const& field) { return SmallField<T, D>(raw_field(field)); };
    for (auto const& level : all) {
      levels[count++] = {
          level.scale, small(level.r), {small(level.z), small(level.spare)}, small(level.w)};
    }
  }

  NUPHAR_IN_KERNEL void operator()(Gang& gang) const {
    // Sweeps go to and fro, and must end in z.
    auto const start = [&](View const& level) { return level.z[schedule(level.scale).count % 2]; };
    for (int l = 1; l < count; ++l) {
      gang(levels[l].scale.grid.size,
           [&](Index<D> const& I) { levels[l].r(I) = restricted<T>(levels[l - 1].r, I); });
    }
    gang(filled<D>(1), [&](Index<D> const& I) { start(levels[count - 1])(I) = 0; });
    for (int l = count - 1; l >= 0; --l) {
      View const& level = levels[l];
      Grid<D> const& grid = level.scale.grid;
      Sweeps<T> const& sweeps = schedule(level.scale);
      gang.repeat(
          grid.size, sweeps.count, [&](Index<D> const& I) { return Cell(level, I); },
          [&](Cell const& cell, int k) {
            int const from = (sweeps.count - k) % 2;
            level.z[1 - from].origin[cell.place] = cell.swept(level.z[from].origin, sweeps.omega[k]);
          });
      if (l == 0) break;
      gang(grid.size, [&](Index<D> const& I) {
        auto const z = [&](Index<D> const& J) { return level.z[0](first_copy(grid, J)); };
        prolong<T>(level.scale, levels[l - 1].scale, level.w, z, I, start(levels[l - 1]));
      });
    }
  }
};

}  // namespace nuphar::detail
