// Reads meshes from STL files, in ASCII or binary, and from OBJ files.
#pragma once

#include <filesystem>
#include <string>

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

inline constexpr std::int64_t most_triangles = 100'000'000;

struct MeshFile {
  Mesh mesh;  ///< It has been repaired.
  MeshReport report;
  std::string remark;  ///< A warning about the file, or an empty text.
};

/// The ending of the name tells OBJ from STL. Throws an Error that gives the name and the cause.
MeshFile parse_mesh(std::string_view bytes, std::string const& name, double scale);

/// Reads a file in the same way. One whose name ends in .gz is decompressed first.
MeshFile read_mesh(std::filesystem::path const& path, double scale);

}  // namespace nuphar::detail
