// Reads the flow at given points. A body's wall is smoothed over a few cells, and the stored values
// in that layer are not the fluid's. For a point in the layer, the reading is therefore
// extrapolated from the fluid further out.
#pragma once

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

/// Reads the flow at a set of points. It notes where the walls are when it is made, so it is valid
/// only until the flow's next step.
class Probing {
 public:
  Probing(Setup const& setup, AnyFlow& flow, std::vector<Vec3> const& points);

  /// Returns the reading at each point, in the order of the points.
  std::vector<WallReading> readings() const;

  /// Returns one component of a scalar or of a time average at each point.
  std::vector<double> values(Item item, int component = 0) const;

  /// Returns a gauge for each point, with no statistics yet.
  std::vector<Gauge> gauges() const;

 private:
  /// Describes how one point is read. Away from walls, the flow is sampled at the point itself.
  /// Near a wall, it is sampled at three places along the wall's normal.
  struct Site {
    std::size_t first;  ///< The index in `places_` of its first, or only, place.
    bool near = false;  ///< Whether it is read from those three places.
    WallSite wall{};
    int body = -1;  ///< The body whose wall is within reach, if any.
    Vec3 arm{};     ///< The offset from that body's origin to the point.
  };

  void add_site(Vec3 const& x);

  Setup const& setup_;
  AnyFlow& flow_;
  std::vector<Site> sites_;   ///< There is one for each point.
  std::vector<Vec3> places_;  ///< All the places at which the flow is sampled.
};

}  // namespace nuphar::detail
