// Conserves a scalar's total while insulated bodies move. The cells that a moving wall cuts create
// or destroy a little of the scalar, and that error is taken back out of them after each step.
#pragma once

#include "models/transport.hpp"

namespace nuphar::detail {

/// Gives the amount of the scalar in the insulated solid, and the volume of that solid, in some
/// cells.
template <class T, int D>
Vec<double, 2> covered(Region<D> const& cells, Insulation<T, D> const& walls,
                       Field<T, D> const& c) {
  return reduce(
      "covered scalar", Inside<D>{cells, walls.band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
        return (1.0 - walls.content(I)) * Vec<double, 2>{c(I), 1};
      });
}

/// Gives how far the value of a cut cell may fall, and how far it may rise, without becoming a new
/// extremum. Both are zero for a cell that no wall cuts.
template <class T, int D>
NUPHAR_INLINE Vec<T, 2> leeway(Insulation<T, D> const& walls, Field<T, D> const& c,
                               Index<D> const& I) {
  Vec<T, 2> range{};
  if (walls.volume(I) == 1) return range;
  walls.each_neighbour(I, false, [&](Index<D> const& J) {
    range = {min(range[0], c(J) - c(I)), max(range[1], c(J) - c(I))};
  });
  return range;
}

/// Gives the sums over some cells that `repair_for` needs.
template <class T, int D>
Vec<double, 6> cut_cell_sums(Region<D> const& cells, Insulation<T, D> const& walls,
                             Field<T, D> const& c, BandCells<Gain<T>, D> const& gains) {
  return reduce(
      "scalar's errors", Inside<D>{cells, gains.tiles}, KOKKOS_LAMBDA(Index<D> I) {
        T const cut = walls.volume(I) < 1 ? walls.volume(I) : 0;
        Vec<T, 2> const range = leeway(walls, c, I);
        return Vec<T, 6>{gains(I).made, gains(I).made_of_1, cut * c(I),
                         cut,           cut * range[0],     cut * range[1]};
      });
}

/// Gives the share of their leeway by which the cut cells must change to take the step's error out.
/// It is negative if they must fall. `uncovered` is by how much the result of `covered` fell when
/// the bodies moved.
inline double repair_for(Vec<double, 6> const& sums, Vec<double, 2> const& uncovered) {
  auto const [made, made_of_1, content, volume, fall, rise] = sums.values;
  // A body's volume on the grid varies a little as it moves. The error that this causes in a
  // uniform scalar is subtracted, so that such a scalar stays uniform.
  double const excess = made + uncovered[0] - (made_of_1 + uncovered[1]) * content / volume;
  double const needed = -excess / (excess > 0 ? fall : rise);
  return needed > 0 ? copysign(min(needed, 0.5), -excess) : 0;
}

/// Changes the cut cells by that share of their leeway. The gains are overwritten.
template <class T, int D>
void repair(Insulation<T, D> const& walls, Field<T, D> const& c, BandCells<Gain<T>, D> const& gains,
            double signed_share) {
  Inside<D> const cells{walls.grid.cells(), gains.tiles};
  int const way = signed_share < 0 ? 0 : 1;
  T const share = T(abs(signed_share));
  for_each(
      "scalar's balance", cells,
      KOKKOS_LAMBDA(Index<D> I) { gains(I).made = share * leeway(walls, c, I)[way]; });
  for_each(
      "scalar's balance", cells, KOKKOS_LAMBDA(Index<D> I) { c(I) += gains(I).made; });
}

}  // namespace nuphar::detail
