// The connected regions of fluid around the bodies. The work and the memory grow with the bodies
// and with the rows of tiles, and not with the cells of open fluid.
#pragma once

#include "nuphar/immersed/solid_mask.hpp"

namespace nuphar::detail {

class FluidRegions {
 public:
  /// Cells that finer boxes cover count as fluid, since those may find a way where this patch has
  /// none.
  FluidRegions(Patch const& patch, SolidMask const& mask);

  static constexpr std::int64_t solid = -1;

  /// Returns the number of the region that holds cell I, or `solid`.
  std::int64_t of(Index<3> const& I);

 private:
  /// A union-find forest has one node for each run of tiles along x that hold no solid, and one for
  /// each cell of the tiles that walls cut.
  struct Tile {
    SolidCells solid;
    std::int64_t node = 0;  ///< That of the tile's run, or else of its first cell.

    bool is_solid(Index<3> const& I) const { return solid[Tiles<3>::place(I)]; }
    std::int64_t node_of(Index<3> const& I) const {
      return node + (solid.any() ? Tiles<3>::place(I) : 0);
    }
  };

  Tile tile_at(Index<3> const& I) const;
  std::int64_t root(std::int64_t node);
  void join_around(std::int64_t tile);
  void join_onward(Region<3> const& cells, int axis);

  Grid<3> grid_;
  int dimensions_;
  Region<3> tiles_;
  /// The tiles that hold solid. The run that follows one has the node before its first.
  std::map<std::int64_t, Tile> walled_;
  std::vector<std::int64_t> parents_;
};

}  // namespace nuphar::detail
