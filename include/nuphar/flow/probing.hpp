// Readings at points. Within the smoothed layer of a body's wall, they come from the fluid beyond.
#pragma once

#include "nuphar/flow/any_flow.hpp"

namespace nuphar::detail {

struct WallReading : Reading {
  Vec3 shear{};  ///< The stress on the nearest wall, if the point is in its layer.
};

/// It holds until the flow's next step.
class Probing {
 public:
  Probing(Setup const& setup, AnyFlow& flow, std::vector<Vec3> const& points);

  std::vector<WallReading> readings() const;

  /// One component of a scalar or a mean.
  std::vector<double> values(Item item, int component = 0) const;

 private:
  struct Site {
    std::size_t first;  ///< Among the places: its own, or three along the wall's normal.
    bool near = false;
    double distance = 0;  ///< In cells.
    Vec3 normal{};
    Vec3 wall_velocity{};
    Vec3 spin{};
  };

  void add_site(Vec3 const& x);

  Setup const& setup_;
  AnyFlow& flow_;
  std::vector<Site> sites_;
  std::vector<Vec3> places_;
};

}  // namespace nuphar::detail
