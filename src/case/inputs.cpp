#include "case/inputs.hpp"

#include <algorithm>

#include "case/bundled.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/io/mesh_file.hpp"

namespace nuphar::detail {
namespace {

/// Returns the text of a file that is built into the program, or null if the name is a path.
std::string const* bundled(std::string const& name) {
  constexpr std::string_view prefix = "bundled:";
  return name.starts_with(prefix) ? &bundled_data().text(name.substr(prefix.size())) : nullptr;
}

}  // namespace

std::filesystem::path CaseInputs::locate(Entry const& file) {
  std::filesystem::path const given = file.text();
  // In double quotes, a backslash may have become a tab or the like.
  auto const from_backslash = [](unsigned char c) { return c == '\\' || c < ' '; };
  std::error_code ignored;
  if (std::ranges::any_of(file.text(), from_backslash) && !exists(folder_ / given, ignored)) {
    throw Error(Error::Kind::bad_input,
                "there is no such file. In a path, write / in place of each backslash.");
  }
  if (given.is_relative()) full_paths_[file.node().path] = absolute(folder_ / given).string();
  return folder_ / given;
}

NumberTable CaseInputs::table(Entry const& file, TableColumns columns) {
  std::string const& name = file.text();
  return file.blame([&] {
    if (auto const* text = bundled(name)) return parse_table(*text, name, columns);
    auto const path = locate(file);
    return parse_table(read_text(path), path.string(), columns);
  });
}

Scan CaseInputs::scan(Entry const& file, int dimensions, double threshold) {
  std::string const& name = file.text();
  return file.blame([&] {
    auto const path = locate(file);
    return parse_scan(MappedFile(path).bytes(), name, dimensions, threshold);
  });
}

CaseInputs::ReadMesh CaseInputs::read(Entry const& file, double scale, double thickness) {
  std::string const& name = file.text();
  auto const* text = bundled(name);
  MeshFile read = text != nullptr ? parse_mesh(*text, name, scale) : read_mesh(locate(file), scale);
  warn(file, read.remark);
  return {std::make_shared<MeshShape>(std::move(read.mesh), read.report.box,
                                      read.report.open_edges > 0, thickness),
          read.report};
}

PlacedMesh CaseInputs::mesh(Entry const& file, double scale, double thickness, MeshSite const& site,
                            Entry const& solid) {
  ReadMesh& known = meshes_[{file.text(), scale, thickness}];
  file.blame([&] {
    if (!known.shape) known = read(file, scale, thickness);
    // Every entry needs its own absolute path.
    if (bundled(file.text()) == nullptr) locate(file);
  });
  PlacedMesh placed{known.shape, std::ranges::max(known.shape->box().extent().values)};
  MeshClosing closing{.holes = thickness > 0 ? 0 : known.report.open_edges};
  std::optional<ClosedMesh> closed;
  std::vector<OpenEnd> open_ends;
  if (closing.holes > 0 || site.solid.value_or(no_side) != no_side) {
    closed = solid.blame([&] { return close_open_mesh(known.shape->mesh(), site, open_ends); });
  }
  if (closed) {
    closing = closed->closing;
    placed.shape =
        std::make_shared<MeshShape>(std::move(closed->mesh), closed->box, closing.holes > 0, 0);
    placed.is_ground = closing.solid != no_side;
    placed.middle = closed->middle;
  }
  if (std::ranges::count(known.noted, closing) == 0 || !open_ends.empty()) {
    known.noted.push_back(closing);
    notes_.push_back(
        {file.node().path, file.text(), known.report, closing, site.holds_fluid, open_ends});
  }
  return placed;
}

void CaseInputs::warn(Entry const& file, std::string const& remark) {
  if (!remark.empty()) warnings_.push_back(file.node().about(file.text() + ": " + remark));
}

}  // namespace nuphar::detail
