// Closed polygons in the x-y plane, and the exact distance to them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

/// A view of a polygon that kernels can use. Consecutive edges are grouped in runs, each with a
/// bounding box, so that a query visits only about the square root of the number of edges.
struct PolygonView {
  Vec3 const* points = nullptr;  ///< They run anticlockwise, and the last repeats the first.
  Box const* boxes = nullptr;
  int edges = 0;
  int run = 1;

  NUPHAR_INLINE int runs() const { return divide_up(edges, run); }

  /// Returns the signed distance at x, whose z must be zero.
  NUPHAR_OUTLINE Surface operator()(Vec3 const& x) const {
    int first = 0;
    for (int r = 1; r < runs(); ++r) {
      if (boxes[r].gap_squared(x) < boxes[first].gap_squared(x)) first = r;
    }
    Vec3 away{infinity, 0, 0};
    Vec3 along{0, 1, 0};
    for (int k = 0; k < runs(); ++k) {
      int const r = (first + k) % runs();
      if (boxes[r].gap_squared(x) >= dot(away, away)) continue;
      for (int n = r * run; n < min((r + 1) * run, edges); ++n) {
        Vec3 const edge = points[n + 1] - points[n];
        Vec3 const arm = x - points[n];
        Vec3 const gap = arm - clamp(dot(arm, edge) / dot(edge, edge), 0.0, 1.0) * edge;
        if (dot(gap, gap) >= dot(away, away)) continue;
        away = gap;
        along = edge;
      }
    }
    double const gap = norm(away);
    if (gap < 1e-9 * norm(along)) return {0, Vec3{along[1], -along[0], 0} / norm(along)};
    double const distance = winding(x) == 0 ? gap : -gap;
    return {distance, away / distance};
  }

  /// Returns how many times the polygon runs anticlockwise around x.
  NUPHAR_INLINE int winding(Vec3 const& x) const {
    int turns = 0;
    for (int r = 0; r < runs(); ++r) {
      if (boxes[r].low[1] > x[1] || boxes[r].high[1] < x[1] || boxes[r].high[0] < x[0]) continue;
      for (int n = r * run; n < min((r + 1) * run, edges); ++n) {
        int const rise = int{points[n + 1][1] > x[1]} - int{points[n][1] > x[1]};
        if (rise * cross(points[n + 1] - points[n], x - points[n])[2] > 0) turns += rise;
      }
    }
    return turns;
  }
};

class Polygon {
 public:
  /// The points may run either way, and the last may repeat the first. Throws an Error that says
  /// why if they are too few, or if the outline crosses itself.
  explicit Polygon(std::vector<Vec3> const& points);

  /// Returns the NACA section with these four digits. Its chord runs from the origin along x.
  static Polygon naca(std::string const& digits, double chord);

  PolygonView view() const;
  Box box() const;

 private:
  std::optional<Vec3> crossing() const;

  std::vector<Vec3> points_;
  std::vector<Box> boxes_;
};

}  // namespace nuphar::detail
