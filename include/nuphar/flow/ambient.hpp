// What a case says about the fluid beyond its open sides. This header does not include Kokkos.
#pragma once

#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// A range of values for each component of a vector. It is empty at first.
struct Ranges {
  Vec3 least{infinity, infinity, infinity};
  Vec3 most{-infinity, -infinity, -infinity};

  /// Gives how far a value of component i lies above its range, or as a negative number below it.
  template <class T>
  NUPHAR_INLINE T excess(T const& value, int i) const {
    return value - clamp(value, T(least[i]), T(most[i]));
  }
};

/// The ambient fluid is the fluid beyond the open sides. It moves with the stream from the inflows.
/// Where the case leaves its velocity in doubt, it may have any velocity within a range.
class Ambient {
 public:
  explicit Ambient(Setup const& setup);

  /// Gives the velocities that the ambient fluid may have at the time t.
  Ranges velocities(double t) const;

  /// Gives the gradient of the ambient pressure over the density at the time t. It balances the
  /// case's acceleration along each axis on which the fluid cannot give way to it.
  Vec3 pressure_gradient(double t) const;

  /// The centroid of all open sides, where the ambient pressure is zero.
  Vec3 const& centre() const { return centre_; }

 private:
  Setup const& setup_;
  /// For each side, these are the points at which its velocity counts towards the range.
  std::vector<std::vector<Vec3>> points_;
  Ranges constant_;       ///< The part of the range that does not depend on the time.
  Ranges accelerations_;  ///< The case's acceleration, where no pressure balances it.
  Vec3 centre_{};
};

/// Gives a side's share of the area of all open sides, which is zero unless it is open.
double share_of_open_area(Setup const& setup, Side const& side);

}  // namespace nuphar::detail
