// The levels of multigrid, and how ranks share them. A level keeps the borders between the ranks of
// the level before it for as long as it can. Then its cells are redistributed, to fewer ranks once
// the level is small.
#pragma once

#include <optional>

#include "nuphar/exec/fused.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/poisson/level_geometry.hpp"

namespace nuphar::detail {

/// A fused launch takes no more levels than this, so that its arguments stay under 4 KB.
inline constexpr int most_small_levels = 16;

template <class T, int D>
struct MultigridLevel {
  LevelGeometry<D> geometry;
  Region<D> cells;     ///< The cells that this rank owns.
  Transfer halo;       ///< Fills one layer of the ghosts of z.
  Transfer deep_halo;  ///< Fills two layers, with their corners.
  Field<T, D> r;       ///< The right-hand side. Its ghosts beyond the sides stay zero.
  Field<T, D> z;       ///< The solution.
  Field<T, D> spare;   ///< A sweep writes the next z here.
  FaceField<T, D> w;   ///< The weights. The finest level may compute them instead of storing them.
  Field<T, D> c;       ///< The absorption, if the problem has one. Its ghosts stay zero.

  /// If the level before has the same cells on other ranks, these transfers bring r and w from it,
  /// and take z back to it.
  struct Redistribution {
    Transfer r;
    Transfer w;
    Transfer z;
  };
  std::optional<Redistribution> redistribution;

  explicit MultigridLevel(LevelGeometry<D> const& shape)
      : geometry(shape),
        cells(share_of(shape.grid.cells())),
        halo(halo_of(resized<3>(shape.grid), D, {1, 1, false})),
        deep_halo(halo_to({2, 2, true})),
        r("residual", shape.grid),
        z("correction", shape.grid),
        spare("correction", shape.grid) {
    if (shape.width > 1) w = FaceField<T, D>("coarse weights", shape.grid);
  }

  Partition const& partition() const { return partition_of(resized<3>(geometry.grid.cells())); }

  /// Whether one fused launch takes this level and all that follow.
  bool is_small() const {
    Grid<D> const& grid = geometry.grid;
    return partition().parts() == 1 && grid.cells().size() <= FusedLoops::most_cells &&
           max<D>([&](auto j) { return grid.size[j]; }) <= 1 << (most_small_levels - 1);
  }

  /// Gives the exchange that completes z. A coarse level's z is interpolated to the ghosts of the
  /// level before it too, which takes two layers of its own.
  Transfer const& last_halo() const { return geometry.width == 1 ? halo : deep_halo; }

  Transfer const& halo_to(HaloDepth depth) const {
    return halo_of(resized<3>(geometry.grid), D, depth);
  }

  /// Gives the region that holds the faces of this rank's cells.
  Region<D> corners() const {
    return cells.size() == 0 ? cells : Region<D>{cells.lower, cells.upper + filled<D>(1)};
  }

  /// Makes the level that follows: a coarser one, or this one on other ranks.
  MultigridLevel next() const {
    // With fewer cells than this on a rank, messages take longer than sweeps.
    constexpr std::int64_t least = on_gpu ? 1 << 15 : 1 << 9;
    Partition const& old = partition();
    std::int64_t const count = geometry.grid.cells().size();
    bool const sparse = old.parts() > 1 && count < least * old.parts();
    if (geometry.width == 1 || (old.can_halve() && !sparse))
      return shared_as(geometry.coarser(), old.halved());
    Partition const fewer(old.size(), static_cast<int>(clamp(count / (8 * least), 1, old.parts())));
    MultigridLevel level = shared_as(geometry, fewer);
    level.redistribution =
        Redistribution{transfer(old, fewer, {0, 0, false}), transfer(old, fewer, {0, 1, false}),
                       transfer(fewer, old, {2, 2, true})};
    return level;
  }

 private:
  static MultigridLevel shared_as(LevelGeometry<D> shape, Partition const& partition) {
    shape.grid.partition = number_of(partition);
    return MultigridLevel(shape);
  }

  Transfer transfer(Partition const& from, Partition const& to, HaloDepth depth) const {
    return Transfer(Route(from, &to, resized<3>(geometry.grid.periodic), D, depth));
  }
};

}  // namespace nuphar::detail
