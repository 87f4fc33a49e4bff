// Copies of cells from where they are owned to where they are needed: across periodic sides, into a
// neighbour's ghosts, or to another partition. This header does not include Kokkos.
#pragma once

#include <memory>

#include "nuphar/grid/raw_field.hpp"
#include "nuphar/parallel/route.hpp"

namespace nuphar::detail {

/// How the values of a transfer arrive: times a factor, and in place of the old ones or added to
/// them.
struct Arrival {
  double factor = 1;
  bool adds = false;
};

/// Moves fields along a route. Only the ranks that have a part in the route need to call it.
class Transfer {
 public:
  using Work = std::function<void(Region<3> const&)>;

  explicit Transfer(Route route);

  void operator()(RawField const& from, RawField const& to, Arrival arrival = {}) const;
  void operator()(RawField const& field) const { (*this)(field, field); }

  /// Fills a field's ghosts. Meanwhile it calls work(), which must neither need nor change them.
  void beside(RawField const& field, std::function<void()> const& work) const;

  /// Fills a field's ghosts, and calls work(cells) for boxes that make up this rank's part. The
  /// interior is worked on while the messages are under way.
  void during(RawField const& field, Work const& work) const;

  /// Calls work(cells) for such boxes, and then fills the ghosts of the field that it has changed.
  /// The cells that other ranks need come first, and are under way during the rest. fill_sides()
  /// fills the ghosts beyond the grid's sides from the cells next to them, and may be called twice.
  void after(
      RawField const& field, Work const& work,
      std::function<void()> const& fill_sides = [] {}) const;

 private:
  struct Plan;

  void send(RawField const& from, RawField const& to) const;
  void copy_own(RawField const& from, RawField const& to, Arrival arrival = {}) const;
  void finish(RawField const& to, Arrival arrival = {}) const;

  std::shared_ptr<Plan const> plan_;
};

/// Whether the ranks' parts of a grid of so many cells are large enough to overlap messages and
/// work.
bool overlap_pays(std::int64_t cells);

/// The transfer that fills the ghosts of any field on this grid. The context caches it.
Transfer const& halo_of(Grid<3> const& grid, int dimensions, HaloDepth depth);

}  // namespace nuphar::detail
