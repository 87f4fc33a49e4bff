// Copies of cells from where they are owned to where they are needed: across periodic sides, into a
// neighbour's ghosts, or to another partition. This header does without Kokkos.
#pragma once

#include <memory>

#include "nuphar/grid/raw_field.hpp"
#include "nuphar/parallel/partition.hpp"

namespace nuphar::detail {

/// The ghosts that a part needs.
struct HaloDepth {
  int below;
  int above;
  bool corners;  ///< Whether those beyond two of its sides at once count.
};

/// A box of cells that moves as one.
struct CellBox {
  Region<3> cells;      ///< Where it arrives.
  Index<3> shift;       ///< From there to where it is owned.
  std::int64_t offset;  ///< The cells before it in the messages.
};

/// Who sends what to whom, as one rank sees it.
struct Route {
  struct Neighbour {
    int rank;
    std::int64_t offset;
    std::int64_t cells;
  };

  struct Leg {
    std::vector<CellBox> boxes;
    std::vector<Neighbour> neighbours;
    std::int64_t cells = 0;

    void add(int rank, Region<3> const& box, Index<3> const& shift);
  };

  /// Without `to`, it fills the ghosts of `from`'s own parts.
  Route(Partition const& from, Partition const* to, Vec<bool, 3> const& periodic, int dimensions,
        HaloDepth reach, int rank = this_rank());

  Leg outgoing;
  Leg incoming;
  Leg local;
  Region<3> part;
  Region<3> interior;  ///< The cells of the part that are well away from all that comes in.
};

/// Moves fields along a route. Only the ranks that have a part in it need to.
class Transfer {
 public:
  explicit Transfer(Route route);

  void operator()(RawField const& from, RawField const& to) const;
  void operator()(RawField const& field) const { (*this)(field, field); }

  /// Fills a field's ghosts, and calls work(cells) for boxes that make up this rank's part. It
  /// takes the interior while the messages are under way.
  void during(RawField const& field, std::function<void(Region<3> const&)> const& work) const;

 private:
  struct Plan;

  void start(RawField const& from, RawField const& to) const;
  void finish(RawField const& to) const;

  std::shared_ptr<Plan const> plan_;
};

/// The transfer that fills the ghosts of any field on this grid.
Transfer const& halo_of(Grid<3> const& grid, int dimensions, HaloDepth reach);

}  // namespace nuphar::detail
