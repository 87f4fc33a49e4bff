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
    for (int l = 1; l < count; ++l) {
      gang(levels[l].scale.grid.size,
           [&](Index<D> const& I) { levels[l].r(I) = restricted<T>(levels[l - 1].r, I); });
    }
    gang(filled<D>(1), [&](Index<D> const& I) { levels[count - 1].z[0](I) = 0; });
    for (int l = count - 1; l >= 0; --l) {
      View const& level = levels[l];
      Grid<D> const& grid = level.scale.grid;
      auto const z = [&](int k) {
        return [&, k](Index<D> const& I) { return level.z[k % 2](first_copy(grid, I)); };
      };
      Sweeps<T> const& sweeps = schedule(level.scale);
      for (int k = 0; k < sweeps.count; ++k) {
        gang(grid.size, [&](Index<D> const& I) {
          level.z[1 - k % 2](I) = relaxed(level.w, level.r, z(k), I, sweeps.omega[k]);
        });
      }
      if (l == 0) break;
      gang(grid.size, [&](Index<D> const& I) {
        prolong<T>(level.scale, levels[l - 1].scale, level.w, z(0), I, levels[l - 1].z[0]);
      });
    }
  }
};

}  // namespace nuphar::detail
