// How ranks share a grid: each has a box of its cells, and indices stay global.
#pragma once

#include <array>
#include <vector>

#include "nuphar/grid/grid.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

class Partition {
 public:
  /// Borders lie at multiples of this, which the columns of a loop on a GPU rely on.
  static constexpr int alignment = 4;

  /// Cuts a grid into at most so many parts. Each is at least two cells thick, or uncut.
  Partition(Index<3> const& size, int ranks);

  /// Whether no border runs through a cell of a grid that is half as fine, and the parts of that.
  bool can_halve() const;
  Partition halved() const;

  Index<3> const& size() const { return size_; }
  int parts() const { return static_cast<int>(places_.size()); }

  /// A rank's cells. The ranks beyond the parts have none.
  Region<3> part(int rank = this_rank()) const;

  /// The rank that has cell I. Those at the sides of the grid also have all that lies beyond.
  int owner(Index<3> const& I) const;

  /// What this rank owns of a region.
  Region<3> share(Region<3> const& region) const;

  /// That, and as many of the rank's ghosts as the region has of the grid's.
  Region<3> cover(Region<3> const& region) const;

 private:
  Region<3> clipped(Region<3> const& region, Index<3> const& below, Index<3> const& above) const;

  Index<3> size_;
  Region<3> places_{};                       ///< Of the parts, in the order of their ranks.
  std::array<std::vector<int>, 3> borders_;  ///< From 0 to the size.
};

/// The partition of every grid of this size over all ranks.
Partition const& partition_of(Index<3> const& size);

template <int D>
Partition const& partition_of(Grid<D> const& grid) {
  return partition_of(resized<3>(grid.size, 1));
}

/// Whether each rank takes a part of a loop over this region, and not all of it.
template <int D>
bool is_shared(Region<D> const& region) {
  return region.grid_size != Index<D>{} && rank_count() > 1;
}

/// The cells of a region that this rank counts in a sum.
template <int D>
Region<D> share_of(Region<D> const& region) {
  if (!is_shared(region)) return {region.lower, region.upper};
  return resized<D>(partition_of(resized<3>(region.grid_size, 1)).share(resized<3>(region)));
}

/// Those that it writes to.
template <int D>
Region<D> cover_of(Region<D> const& region) {
  if (!is_shared(region)) return {region.lower, region.upper};
  return resized<D>(partition_of(resized<3>(region.grid_size, 1)).cover(resized<3>(region)));
}

/// This rank's places on the two sides of an axis, with a margin along the others. Their index
/// along that axis is 0 for the low side and 1 for the high one.
template <int D>
Region<D> places_on_sides(Grid<D> const& grid, int axis, int margin) {
  Region<D> const own = share_of(grid.cells());
  if (own.size() == 0) return {};
  return own.grown(margin).along(axis, own.lower[axis] == 0 ? 0 : 1,
                                 own.upper[axis] == grid.size[axis] ? 2 : 1);
}

}  // namespace nuphar::detail
