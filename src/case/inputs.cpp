#include "case/inputs.hpp"

#include <algorithm>

#include "case/bundled.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/io/mesh_file.hpp"

namespace nuphar::detail {
namespace {

/// The text of a file that is built into the program, if that is what the name asks for.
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

NumberTable CaseInputs::table(Entry const& file) {
  std::string const& name = file.text();
  return file.blame([&] {
    if (auto const* text = bundled(name)) return parse_table(*text, name);
    auto const path = locate(file);
    return parse_table(read_text(path), path.string());
  });
}

std::shared_ptr<MeshShape> CaseInputs::mesh(Entry const& file, double scale, double thickness) {
  std::string const& name = file.text();
  return file.blame([&] {
    auto const* text = bundled(name);
    auto const path = text != nullptr ? std::filesystem::path() : locate(file);
    auto& shape = meshes_[{name, scale, thickness}];
    if (shape) return shape;
    MeshFile read = text != nullptr ? parse_mesh(*text, name, scale) : read_mesh(path, scale);
    notes_.push_back({file.node().path, name, read.report, read.remark});
    return shape = std::make_shared<MeshShape>(std::move(read.mesh), read.report, thickness);
  });
}

}  // namespace nuphar::detail
