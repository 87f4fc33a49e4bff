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
  /// This many triangles, at the end of the list, belong to thin sheets that enclose nothing.
  std::size_t sheets = 0;

  /// A connected surface, which is made of the triangles from `begin` up to `end`.
  struct Shell {
    std::size_t begin;
    std::size_t end;
    bool open;  ///< It has edges that no other triangle shares.
  };
  std::vector<Shell> shells;  ///< `repair` finds these.

  bool is_sheet(std::size_t triangle) const { return triangle + sheets >= triangles.size(); }

  Vec<Vec3, 3> corners(Triangle const& triangle) const {
    return vec<3>([&](auto k) { return vertices[triangle[k]]; });
  }
};

/// Returns the vector along a triangle's normal whose length is the triangle's area.
inline Vec3 area_vector(Vec<Vec3, 3> const& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
}

/// Splits a polygon into triangles and adds them. It must be nearly flat, and need not be convex.
void add_polygon(Mesh& mesh, std::vector<int> corners);

/// What `repair` found in a mesh.
struct MeshReport {
  std::int64_t triangles = 0;   ///< The number of triangles before the repair.
  std::int64_t dropped = 0;     ///< The number that were repeated or had collapsed.
  std::int64_t flipped = 0;     ///< The number that had to be turned over.
  std::int64_t open_edges = 0;  ///< The number of edges that belong to only one triangle.
  std::int64_t shells = 0;
  Box box;
};

/// Welds vertices, drops repeated triangles, and turns each shell's normals out of the solid.
MeshReport repair(Mesh& mesh);

}  // namespace nuphar::detail
