// The plan of a halo exchange, or of a redistribution: which cells go from which rank to which.
#pragma once

#include "nuphar/parallel/partition.hpp"

namespace nuphar::detail {

/// The layers of ghosts that a rank needs below and above its part, along every axis.
struct HaloDepth {
  int below;
  int above;
  bool corners;  ///< Whether it needs the ghosts that are outside its part along several axes.
};

/// A route splits a larger box than this, so that threads can share it.
inline constexpr int most_box_cells = 2048;

/// A box of cells that is copied as one.
struct CellBox {
  Region<3> cells;      ///< The cells that receive the values.
  Index<3> shift;       ///< Adding this to such a cell gives the cell that the value comes from.
  std::int64_t offset;  ///< The number of cells that come before this box in the messages.
};

/// What one rank sends, receives, and copies within its own memory.
struct Route {
  /// The range of a message buffer, in cells, that goes to one rank or comes from it.
  struct Neighbour {
    int rank;
    std::int64_t offset;
    std::int64_t cells;
  };

  struct Boxes {
    std::vector<CellBox> boxes;
    std::vector<Neighbour> neighbours;
    std::int64_t cells = 0;

    void add(int rank, Region<3> const& box, Index<3> const& shift);
  };

  /// The route moves a field from one partition to another. If `to` is null, it instead fills the
  /// ghosts of the parts of `from`.
  Route(Partition const& from, Partition const* to, Vec<bool, 3> const& periodic, int dimensions,
        HaloDepth depth, int rank = this_rank());

  /// This route copies some boxes of cells from one grid to another. The ranks that receive them
  /// also fill so many layers of their ghosts along each axis.
  Route(Partition const& from, Partition const& to, std::vector<CellBox> const& boxes,
        Index<3> const& ghost_layers);

  Boxes outgoing;
  Boxes incoming;
  Boxes local;
  Region<3> part;      ///< The cells that this rank owns afterwards.
  Region<3> interior;  ///< The cells of the part whose stencils read no incoming value.
};

}  // namespace nuphar::detail
