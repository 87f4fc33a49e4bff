#pragma once

#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// A measured curve, which formulas call as a function. It is linear between its points, and owns
/// nothing.
struct Curve {
  Vec<double, 2> const* points = nullptr;  ///< There are two or more, and their first parts rise.
  int count = 0;
  bool periodic = false;  ///< Whether it repeats from its last point on.
  char const* name = "";  ///< This is for messages, and means nothing in a kernel.

  NUPHAR_INLINE double first() const { return points[0][0]; }
  NUPHAR_INLINE double last() const { return points[count - 1][0]; }

  NUPHAR_INLINE bool covers(double x) const {
    double const slack = 1e-9 * (last() - first());
    return periodic || (x >= first() - slack && x <= last() + slack);
  }

  /// Beyond the ends, the result is not a number.
  template <class S>
  NUPHAR_INLINE S operator()(S x) const {
    if (!covers(value_of(x))) return S(double{NAN});
    double const period = last() - first();
    if (periodic) x = x - period * std::floor((value_of(x) - first()) / period);
    int low = 0;
    for (int high = count - 1; high - low > 1;) {
      int const middle = (low + high) / 2;
      (points[middle][0] <= value_of(x) ? low : high) = middle;
    }
    Vec<double, 2> const rise = points[low + 1] - points[low];
    return points[low][1] + (x - points[low][0]) * (rise[1] / rise[0]);
  }
};

}  // namespace nuphar::detail
