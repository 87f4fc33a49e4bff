// Reading STL, in ASCII or binary, and OBJ.
#pragma once

#include <filesystem>
#include <string>

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

inline constexpr std::int64_t most_triangles = 100'000'000;

struct MeshFile {
  Mesh mesh;  ///< Repaired.
  MeshReport report;
  std::string remark;  ///< What is odd about the file, if anything.
};

/// The ending of the name tells OBJ from STL. Throws an Error that has the name and the cause.
MeshFile parse_mesh(std::string_view bytes, std::string const& name, double scale);
MeshFile read_mesh(std::filesystem::path const& path, double scale);

}  // namespace nuphar::detail
