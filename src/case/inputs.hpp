// The files that a case names: meshes, scans and tables.
#pragma once

#include <filesystem>

#include "case/entry.hpp"
#include "nuphar/io/npy.hpp"
#include "nuphar/io/number_table.hpp"
#include "nuphar/shape/shape.hpp"
#include "shape/open_mesh.hpp"

namespace nuphar::detail {

/// What was found in a mesh's file.
struct MeshNote {
  std::string key;  ///< The key of the first entry that names the file.
  std::string file;
  MeshReport report;
  MeshClosing closing;
  bool holds_fluid = false;  ///< The fluid is inside the shape.
  std::vector<OpenEnd> open_ends;
};

/// A mesh as one entry of the case uses it.
struct PlacedMesh {
  std::shared_ptr<MeshShape> shape;
  double size;  ///< The longest edge of the bounding box of the whole file, with its thickness.
  bool is_ground = false;
  std::array<std::optional<double>, 3> middle;  ///< This is `ClosedMesh::middle`.
};

class CaseInputs {
 public:
  /// Relative paths start from `folder`.
  CaseInputs(std::filesystem::path folder, bool has_ports)
      : folder_(std::move(folder)), has_ports_(has_ports) {}

  bool has_ports() const { return has_ports_; }

  NumberTable table(Entry const& file, TableColumns columns = TableColumns::by_heading);
  Scan scan(Entry const& file, int dimensions, double threshold);

  /// Reads a mesh, unless it was read before, and closes it beyond the domain if it is open there.
  /// A fault in `site.solid` is blamed on the entry `solid`.
  PlacedMesh mesh(Entry const& file, double scale, double thickness, MeshSite const& site,
                  Entry const& solid);

  /// Adds a warning about a file, unless the remark is empty.
  void warn(Entry const& file, std::string const& remark);
  std::vector<std::string> const& warnings() const { return warnings_; }

  std::vector<MeshNote> const& mesh_notes() const { return notes_; }

  /// Returns the absolute path for each entry that has a relative one.
  std::map<std::string, std::string> const& full_paths() const { return full_paths_; }

 private:
  struct ReadMesh {
    std::shared_ptr<MeshShape> shape;
    MeshReport report;
    std::vector<MeshClosing> noted;  ///< The ways of closing it that have a note already.
  };

  ReadMesh read(Entry const& file, double scale, double thickness);
  std::filesystem::path locate(Entry const& file);

  std::filesystem::path folder_;
  bool has_ports_;
  std::map<std::tuple<std::string, double, double>, ReadMesh> meshes_;
  std::vector<std::string> warnings_;
  std::vector<MeshNote> notes_;
  std::map<std::string, std::string> full_paths_;
};

}  // namespace nuphar::detail
