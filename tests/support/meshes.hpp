// Meshes for tests, and the files that hold them.
#pragma once

#include <string>

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// 4 rings (rings - 1) triangles, on a sphere that is made larger so that they enclose its volume.
Mesh ball_mesh(double radius, int rings, Vec3 const& centre = {});
Mesh box_mesh(Vec3 const& low, Vec3 const& high);

Mesh operator+(Mesh a, Mesh const& b);
Mesh flipped(Mesh mesh, int every = 1);

std::string binary_stl(Mesh const& mesh, std::string header = "");
std::string ascii_stl(Mesh const& mesh);
std::string obj(Mesh const& mesh);

}  // namespace nuphar::detail
