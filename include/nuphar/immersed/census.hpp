// The bodies on the grid at one time, counted on the host before a run.
#pragma once

#include <bitset>
#include <unordered_map>
#include <vector>

#include "nuphar/motion/arrangement.hpp"
#include "nuphar/shape/ruler.hpp"

namespace nuphar::detail {

class Census {
 public:
  /// Throws a KeyError for a body whose distance is not a number.
  Census(Grid<3> const& grid, int dimensions, std::vector<Body> const& bodies, double t);

  std::vector<BodySize> const& sizes() const { return sizes_; }
  Arrangement const& arrangement() const { return arrangement_; }

  /// How many tiles are in or near a body.
  std::int64_t band_tiles() const;

  /// Whether the centre of cell I is in the fluid.
  bool is_fluid(Index<3> const& I) const;

  /// Numbers the stretches of fluid that have no way to each other, for `region`.
  void find_regions();

  /// The number of the stretch that holds fluid cell I.
  std::int64_t region(Index<3> const& I) { return root(node(I)); }

 private:
  /// Which cells of a tile are solid.
  using Solid = std::bitset<tile_cells<3>>;

  struct Mask {
    Solid solid;
    std::int64_t first_node = -1;
  };

  struct TileCount;

  TileCount count(Index<3> const& tile, std::vector<Body> const& bodies) const;
  Mask const* mask_of(Index<3> const& I) const;
  std::int64_t node(Index<3> const& I) const;
  std::int64_t root(std::int64_t node);
  void join_onward(Region<3> const& cells, int axis);

  Grid<3> grid_;
  int dimensions_;
  Region<3> tiles_;
  Arrangement arrangement_;
  std::vector<BodySize> sizes_;
  std::unordered_map<std::int64_t, Mask> masks_;
  /// A forest of nodes: one for each tile, then one for each cell of the tiles that walls cut.
  std::vector<std::int64_t> parents_;
};

}  // namespace nuphar::detail
