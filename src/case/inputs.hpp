// The files that a case names: meshes and tables.
#pragma once

#include <filesystem>

#include "case/entry.hpp"
#include "nuphar/io/number_table.hpp"
#include "nuphar/shape/mesh_shape.hpp"

namespace nuphar::detail {

/// What was found in a mesh's file.
struct MeshNote {
  std::string key;  ///< Of the first entry that names it.
  std::string file;
  MeshReport report;
  std::string remark;
};

class CaseInputs {
 public:
  /// Paths start from `folder`.
  explicit CaseInputs(std::filesystem::path folder) : folder_(std::move(folder)) {}

  NumberTable table(Entry const& file);

  /// Each is read only once.
  std::shared_ptr<MeshShape> mesh(Entry const& file, double scale, double thickness);

  std::vector<MeshNote> const& mesh_notes() const { return notes_; }

  /// For each entry with a relative path, one that holds from any folder.
  std::map<std::string, std::string> const& full_paths() const { return full_paths_; }

 private:
  std::filesystem::path locate(Entry const& file);

  std::filesystem::path folder_;
  std::map<std::tuple<std::string, double, double>, std::shared_ptr<MeshShape>> meshes_;
  std::vector<MeshNote> notes_;
  std::map<std::string, std::string> full_paths_;
};

}  // namespace nuphar::detail
