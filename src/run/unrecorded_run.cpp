#include "run/unrecorded_run.hpp"

#include <algorithm>

#include "case/document.hpp"
#include "io/series_index.hpp"
#include "nuphar/io/checkpoint.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/run/job_control.hpp"
#include "output/file_names.hpp"

namespace nuphar::detail {
namespace {

constexpr std::string_view history_start = "step,time,dt,kinetic_energy,";

/// The content of a file, which is empty if there is none.
std::string content_of(std::filesystem::path const& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored) ? std::string(MappedFile(path).bytes()) : "";
}

bool begins_with(std::filesystem::path const& path, std::string_view start) {
  return bytes_in(path, start.size()) == start;
}

/// The tree of a case, which is empty if the text is not TOML.
Node tree_of(std::string const& text) try {
  return parse_document(text, case_name, {}).root;
} catch (Error const&) {
  return {};
}

/// The names of a case's tables of one kind, such as "slice".
std::vector<std::string> names_in(Node const& root, std::string const& kind) {
  std::vector<std::string> names;
  Node const* const tables = root.child(kind);
  for (std::size_t n = 0; tables != nullptr && n < tables->children.size(); ++n) {
    Node const* const name = tables->children[n].child("name");
    if (name != nullptr && name->text.find('/') == std::string::npos) names.push_back(name->text);
  }
  return names;
}

class UnrecordedRun {
 public:
  UnrecordedRun(std::filesystem::path folder, WrittenFiles& files)
      : folder_(std::move(folder)),
        files_(files),
        stored_case_(case_in_checkpoint(folder_ / checkpoint_name)),
        has_history_(begins_with(folder_ / history_name, history_start)),
        has_summary_(begins_with(folder_ / summary_name, "{\n  \"status\": \"") &&
                     content_of(folder_ / summary_name).find("\"ns_per_cell_step\"") !=
                         std::string::npos) {}

  /// One such file alone may be a copy that the user keeps for reference.
  bool exists() const {
    std::array const signs{is_taken(folder_ / lock_name), stored_case_.has_value(), has_history_,
                           has_summary_};
    return std::ranges::count(signs, true) >= 2;
  }

  void adopt() {
    if (stored_case_ || has_history_) adopt_checkpoint(files_, folder_ / checkpoint_name);
    if (has_history_) files_.adopt(folder_ / history_name, {.fixed_bytes = history_start.size()});
    if (has_summary_) files_.adopt(folder_ / summary_name);
    // Few programs other than libpng's simple interface put this chunk right after the header.
    if (bytes_in(folder_ / preview_name, 4, 37) == "sRGB") files_.adopt(folder_ / preview_name);
    for (char const* name : {checkpoint_name, summary_name, preview_name, case_name})
      adopt_part_of(folder_ / name);
    adopt_series("fields", Series::Format::vti);
    adopt_series("fields", Series::Format::vtkhdf);
    if (stored_case_) adopt_outputs_of(tree_of(*stored_case_));
    for (char const* name : {case_name, case_as_run_name}) {
      std::string const text = content_of(folder_ / name);
      if (is_unedited(folder_ / name, text)) files_.adopt(folder_ / name);
      if (text != stored_case_) adopt_outputs_of(tree_of(text));
    }
  }

 private:
  /// A run writes its case before its history, and stores the same text in its checkpoint.
  bool is_unedited(std::filesystem::path const& path, std::string const& text) const {
    if (path.filename() == case_name && is_taken(folder_ / case_as_run_name)) return false;
    if (stored_case_) return text == *stored_case_;
    std::error_code ignored;
    return last_write_time(path, ignored) <= last_write_time(folder_ / history_name, ignored);
  }

  /// A run that wrote its summary was not killed, and so left no file half written.
  void adopt_part_of(std::filesystem::path const& path) {
    if (!has_summary_) files_.adopt(part_of(path));
  }

  void adopt_series(std::string const& name, Series::Format format) {
    SeriesIndex(folder_ / name, format, files_).adopt_unrecorded(!has_summary_);
  }

  void adopt_outputs_of(Node const& root) {
    for (std::string const& name : names_in(root, "line")) {
      auto const path = folder_ / line_name(name);
      if (begins_with(path, "x,y,z,u,v,w,p")) files_.adopt(path);
      adopt_part_of(path);
    }
    for (std::string const& name : names_in(root, "slice"))
      adopt_series("slices/" + name, Series::Format::vti);
    for (std::string const& name : names_in(root, "isosurface"))
      adopt_series("isosurfaces/" + name, Series::Format::vtp);
    Node const& surfaces = root.closest("output.surfaces");
    if (surfaces.key == "surfaces" && surfaces.number != 0) adopt_surfaces(names_in(root, "body"));
  }

  /// Copies of a body, and bodies that a program added, are named only in the history's header.
  void adopt_surfaces(std::vector<std::string> const& bodies) {
    std::string const header = bytes_in(folder_ / history_name, 1 << 24);
    std::error_code ignored;
    for (auto const& entry : std::filesystem::directory_iterator(folder_ / "surfaces", ignored)) {
      std::string const name = entry.path().filename();
      std::string column = ',' + csv_line(std::vector{name + ".fx"});
      column.back() = ',';
      if (entry.is_directory(ignored) &&
          (std::ranges::count(bodies, name) > 0 || header.find(column) != std::string::npos))
        adopt_series("surfaces/" + name, Series::Format::vtp);
    }
  }

  std::filesystem::path folder_;
  WrittenFiles& files_;
  std::optional<std::string> stored_case_;
  bool has_history_;
  bool has_summary_;
};

}  // namespace

void adopt_unrecorded_run(std::filesystem::path const& folder, WrittenFiles& files) {
  if (UnrecordedRun run(folder, files); run.exists()) run.adopt();
}

}  // namespace nuphar::detail
