// Which cells are solid at one time, and how large each body is. The host finds this before a run.
#pragma once

#include <bitset>
#include <map>
#include <vector>

#include "nuphar/motion/arrangement.hpp"
#include "nuphar/shape/body_size.hpp"

namespace nuphar::detail {

/// Each cell of a tile has a bit, which is set if the cell is solid.
using SolidCells = std::bitset<tile_cells<3>>;

class SolidMask {
 public:
  /// Looks at the cells of one patch. The ranks share them out, and all of them get the result.
  /// Throws a KeyError for a body whose distance is not a number.
  SolidMask(Grid<3> const& domain, Patch const& patch, std::vector<Body> const& bodies, double t);

  std::vector<BodySize> const& sizes() const { return sizes_; }
  Arrangement const& arrangement() const { return arrangement_; }

  /// The tiles that are in or near a body, by their place in the order of all tiles.
  std::map<std::int64_t, SolidCells> const& band() const { return band_; }

  BandSize band_size() const;

  /// Returns whether the centre of cell I is in the fluid.
  bool is_fluid(Index<3> const& I) const;

 private:
  struct TileCount;

  TileCount count(Index<3> const& tile, std::vector<Body> const& bodies) const;

  Patch patch_;
  Grid<3> grid_;
  int dimensions_;
  Region<3> tiles_;
  Arrangement arrangement_;
  std::vector<BodySize> sizes_;
  std::map<std::int64_t, SolidCells> band_;
  double wall_cells_ = 0;
};

}  // namespace nuphar::detail
