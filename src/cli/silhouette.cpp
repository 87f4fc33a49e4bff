#include "cli/silhouette.hpp"

#include <algorithm>

namespace nuphar::detail {
namespace {

/// The shadow is measured along so many level lines.
constexpr int shadow_lines = 2048;

/// Returns the bounds of the points at which a triangle's edges pass through the height z.
Box crossing(Vec<Vec3, 3> const& corners, double z) {
  Box box;
  for (int k = 0; k < 3; ++k) {
    Vec3 const& a = corners[k];
    Vec3 const& b = corners[(k + 1) % 3];
    if ((a[2] > z) == (b[2] > z)) continue;
    Vec3 const point = a + (z - a[2]) / (b[2] - a[2]) * (b - a);
    box.add(Vec3{point[0], point[1], z});
  }
  return box;
}

/// Returns the length that some intervals cover together.
double covered_length(std::vector<std::pair<double, double>>& intervals) {
  std::ranges::sort(intervals);
  double length = 0;
  double reached = -infinity;
  for (auto const& [from, to] : intervals) {
    length += max(to - max(from, reached), 0.0);
    reached = max(reached, to);
  }
  return length;
}

}  // namespace

Silhouette silhouette_of(Mesh const& mesh, double ground) {
  Silhouette result;
  for (Triangle const& triangle : mesh.triangles) {
    auto const corners = mesh.corners(triangle);
    result.box.add(crossing(corners, ground));
    for (Vec3 const& corner : corners.values) {
      if (corner[2] > ground) result.box.add(corner);
    }
  }
  double const gap = result.box.extent()[2] / shadow_lines;
  if (!(gap > 0)) return result;
  double const lowest = result.box.low[2] + gap / 2;
  std::vector<std::vector<std::pair<double, double>>> lines(shadow_lines);
  for (Triangle const& triangle : mesh.triangles) {
    auto const corners = mesh.corners(triangle);
    auto const [low, high] = std::minmax({corners[0][2], corners[1][2], corners[2][2]});
    for (auto n = static_cast<int>(max((low - lowest) / gap, 0.0));
         n < shadow_lines && lowest + n * gap <= high; ++n) {
      Box const cut = crossing(corners, lowest + n * gap);
      if (!cut.is_empty()) lines[n].emplace_back(cut.low[1], cut.high[1]);
    }
  }
  for (auto& line : lines) result.area += gap * covered_length(line);
  return result;
}

}  // namespace nuphar::detail
