// How ranks share a grid. Each rank owns one box of the cells, and indices stay global.
#pragma once

#include <array>
#include <vector>

#include "nuphar/core/region.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

class Partition {
 public:
  /// Borders between ranks lie at multiples of this. The loops on a GPU rely on that.
  static constexpr int alignment = 4;

  /// Cuts a grid into at most `ranks` parts. A part is at least two cells thick along a cut axis.
  Partition(Index<3> const& size, int ranks);

  /// Whether every border also lies between two cells of the grid with half as many cells.
  bool can_halve() const;
  /// The partition of that coarser grid, with the same borders.
  Partition halved() const;

  Index<3> const& size() const { return size_; }
  int parts() const { return static_cast<int>(places_.size()); }

  /// The fewest cells that a part has along an axis that is cut.
  int thinnest() const;

  /// The cells that a rank owns. If there are more ranks than parts, the last ranks own none.
  Region<3> part(int rank = this_rank()) const;

  /// The rank that owns cell I. A rank at a side of the grid also owns the ghosts beyond it.
  int owner(Index<3> const& I) const;

  /// The cells of a region that this rank owns.
  Region<3> share(Region<3> const& region) const;

  /// This rank's share of a region, grown into the rank's ghosts by as many layers as the region
  /// reaches beyond the grid.
  Region<3> cover(Region<3> const& region) const;

  bool operator==(Partition const& other) const { return borders_ == other.borders_; }

 private:
  Region<3> clipped(Region<3> const& region, Index<3> const& below, Index<3> const& above) const;

  Index<3> size_;
  Region<3> places_{};                       ///< The lattice of parts, in the order of the ranks.
  std::array<std::vector<int>, 3> borders_;  ///< Along each axis, these run from 0 to the size.
};

/// Gives the number by which a grid refers to this partition. Grids are plain data that kernels
/// capture, so they carry this number rather than the partition itself.
int number_of(Partition const& partition);

/// The partition of the grid that a region comes from.
Partition const& partition_of(Region<3> const& region);

/// Whether each rank takes a part of a loop over this region, and not all of it.
template <int D>
bool is_shared(Region<D> const& region) {
  return region.grid_size != Index<D>{} && rank_count() > 1;
}

/// The cells of a region that this rank counts in a sum.
template <int D>
Region<D> share_of(Region<D> const& region) {
  if (!is_shared(region)) return {region.lower, region.upper};
  return resized<D>(partition_of(resized<3>(region)).share(resized<3>(region)));
}

/// The cells of a region that this rank writes to in a loop, which may include its ghosts.
template <int D>
Region<D> cover_of(Region<D> const& region) {
  if (!is_shared(region)) return {region.lower, region.upper};
  return resized<D>(partition_of(resized<3>(region)).cover(resized<3>(region)));
}

}  // namespace nuphar::detail
