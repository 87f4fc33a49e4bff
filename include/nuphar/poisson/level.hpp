// The levels of multigrid, and how ranks share them. A level keeps the borders of the one before
// for as long as it can. Then it is dealt out anew, to fewer ranks once it is small.
#pragma once

#include <optional>

#include "nuphar/exec/fused.hpp"
#include "nuphar/grid/ghosts.hpp"
#include "nuphar/poisson/level_geometry.hpp"

namespace nuphar::detail {

template <class T, int D>
struct MultigridLevel {
  LevelGeometry<D> scale;
  Partition partition;
  Region<D> cells;    ///< This rank's.
  Transfer halo;      ///< For z.
  Field<T, D> r;      ///< The right-hand side. Its ghosts stay zero.
  Field<T, D> z;      ///< The solution.
  Field<T, D> spare;  ///< Where a sweep writes the next z.
  FaceField<T, D> w;  ///< The weights, which the finest level may do without.

  /// How values pass from and to the level before, if that has the same cells on other ranks.
  struct Redistribution {
    Transfer r;
    Transfer w;
    Transfer z;
  };
  std::optional<Redistribution> redistribution;

  MultigridLevel(LevelGeometry<D> const& s, Partition const& parts)
      : scale(s),
        partition(parts),
        cells(resized<D>(parts.part())),
        halo(route(parts, nullptr, {1, 1, false})),
        r(Storage<T, D, 1>("residual", cells)),
        z(Storage<T, D, 1>("correction", cells)),
        spare(Storage<T, D, 1>("correction", cells)) {
    if (s.width > 1) w = FaceField<T, D>("coarse weights", cells);
  }

  /// Whether one gang takes this level and all that follow.
  bool is_small() const {
    return partition.parts() == 1 && scale.grid.cells().size() <= gang_cells;
  }

  /// The region that holds the faces of this rank's cells.
  Region<D> corners() const {
    return cells.size() == 0 ? cells : Region<D>{cells.lower, cells.upper + filled<D>(1)};
  }

  MultigridLevel next() const {
    // Below so many cells a rank, messages take longer than sweeps.
    constexpr std::int64_t least = on_gpu ? 1 << 15 : 1 << 9;
    std::int64_t const count = scale.grid.cells().size();
    bool const sparse = partition.parts() > 1 && count < least * partition.parts();
    if (scale.width == 1 || (partition.can_halve() && !sparse)) {
      return {scale.coarser(), partition.halved()};
    }
    auto const ranks = static_cast<int>(clamp(count / (8 * least), 1, partition.parts()));
    MultigridLevel level(scale, Partition(partition.size(), ranks));
    level.redistribution = Redistribution{route(partition, &level.partition, {0, 0, false}),
                                          route(partition, &level.partition, {0, 1, false}),
                                          route(level.partition, &partition, {1, 1, false})};
    return level;
  }

 private:
  Transfer route(Partition const& from, Partition const* to, HaloDepth reach) const {
    return Transfer(Route(from, to, resized<3>(scale.grid.periodic), D, reach));
  }
};

}  // namespace nuphar::detail
