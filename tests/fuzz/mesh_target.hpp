// Reads a mesh, and measures a distance to it.
#pragma once

#include "nuphar/io/mesh_file.hpp"
#include "shape/triangle_tree.hpp"
#include "target.hpp"

namespace nuphar::detail {

/// The ending of `name` chooses the format.
inline int feed_mesh(std::uint8_t const* data, std::size_t size, std::string const& name) {
  return feed(data, size, [&](std::string const& bytes) {
    MeshFile const file = parse_mesh(bytes, name, 1);
    TriangleTree const tree(file.mesh);
    Vec3 const x = file.report.box.low + 0.3 * file.report.box.extent();
    require(std::isfinite(tree.nearest(x, {}, infinity).distance));
    require(std::isfinite(tree.winding(x)));
  });
}

}  // namespace nuphar::detail
