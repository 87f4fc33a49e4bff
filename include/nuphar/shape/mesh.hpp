// Surfaces made of triangles, and their repair.
#pragma once

#include <cstdint>
#include <vector>

#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

using Triangle = Vec<int, 3>;

struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
  /// The last so many triangles are sheets with two sides, which enclose nothing.
  std::size_t sheets = 0;

  Vec<Vec3, 3> corners(Triangle const& triangle) const {
    return vec<3>([&](auto k) { return vertices[triangle[k]]; });
  }
};

/// Along a triangle's normal, and as long as its area.
inline Vec3 area_vector(Vec<Vec3, 3> const& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
}

/// Adds the triangles of a face that is nearly flat, and need not be convex.
void add_face(Mesh& mesh, std::vector<int> corners);

struct MeshReport {
  std::int64_t triangles = 0;   ///< As given.
  std::int64_t dropped = 0;     ///< Of those, the ones that are repeated or collapsed.
  std::int64_t flipped = 0;     ///< The ones that had to be turned over.
  std::int64_t open_edges = 0;  ///< Edges of one triangle alone.
  std::int64_t shells = 0;
  Box box;
};

/// Welds vertices, drops repeated faces, and makes each shell face out of the solid.
MeshReport repair(Mesh& mesh);

}  // namespace nuphar::detail
