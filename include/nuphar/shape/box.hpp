#pragma once

#include "nuphar/core/mat.hpp"

namespace nuphar::detail {

using Mat3 = Mat<double, 3>;

inline constexpr Mat3 identity3{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};

/// A bounding box that is aligned with the axes. It starts empty. Along each axis it is either
/// finite or infinite in both directions.
struct Box {
  Vec3 low{infinity, infinity, infinity};
  Vec3 high{-infinity, -infinity, -infinity};

  NUPHAR_INLINE static Box around(Vec3 const& middle, Vec3 const& half) {
    return {middle - half, middle + half};
  }
  NUPHAR_INLINE static Box endless() { return around({}, filled<3>(double{infinity})); }

  NUPHAR_INLINE bool is_empty() const {
    return low[0] > high[0] || low[1] > high[1] || low[2] > high[2];
  }
  NUPHAR_INLINE Vec3 extent() const { return high - low; }
  NUPHAR_INLINE Vec3 middle() const {
    return vec<3>([&](auto j) { return abs(high[j]) < infinity ? (low[j] + high[j]) / 2 : 0.0; });
  }
  NUPHAR_INLINE Box grown(double by) const { return {low - filled<3>(by), high + filled<3>(by)}; }

  /// Returns the square of the distance from x to the box, which is zero inside it.
  NUPHAR_INLINE double gap_squared(Vec3 const& x) const {
    return sum<3>([&](auto j) { return square(max(max(low[j] - x[j], x[j] - high[j]), 0.0)); });
  }

  NUPHAR_INLINE void add(Vec3 const& x) { add(Box{x, x}); }
  NUPHAR_INLINE void add(Box const& other) {
    low = vec<3>([&](auto j) { return min(low[j], other.low[j]); });
    high = vec<3>([&](auto j) { return max(high[j], other.high[j]); });
  }

  Box overlap(Box const& other) const {
    return {vec<3>([&](auto j) { return max(low[j], other.low[j]); }),
            vec<3>([&](auto j) { return min(high[j], other.high[j]); })};
  }

  /// Returns the bounding box of this one after its axes are turned to `axes` and its origin is
  /// moved to `origin`.
  Box placed(Mat3 const& axes, Vec3 const& origin) const {
    if (is_empty()) return {};
    return around(origin + dot(middle(), axes), vec<3>([&](auto j) {
                    return sum<3>([&](auto k) {
                      return abs(axes[k][j]) < 1e-12 ? 0 : abs(axes[k][j]) * extent()[k] / 2;
                    });
                  }));
  }
};

/// The signed distance from a point to a surface, which is negative inside, and its gradient.
struct Surface {
  double distance = infinity;
  Vec3 normal{};
};

}  // namespace nuphar::detail
