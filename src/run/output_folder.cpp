#include "run/output_folder.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {
namespace {

/// The files in a folder that a run wrote, but for the case. Those that a resumed run trusts come
/// first.
std::vector<std::filesystem::path> earlier_results(std::filesystem::path const& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (char const* name : {"summary.json", checkpoint_name, "history.csv", "fields.pvd",
                           "fields.vtkhdf.series", "preview.png"}) {
    if (exists(folder / name, ignored)) files.push_back(folder / name);
  }
  for (auto const& [name, endings] :
       std::map<std::string, Names>{{"fields", {".vti", ".vtkhdf", ".part"}},
                                    {"lines", {".csv"}},
                                    {"slices", {".vti", ".pvd", ".part"}},
                                    {"surfaces", {".vtp", ".pvd"}},
                                    {"isosurfaces", {".vtp", ".pvd"}}}) {
    for (auto const& entry :
         std::filesystem::recursive_directory_iterator(folder / name, ignored)) {
      if (endings.contains(entry.path().extension())) files.push_back(entry.path());
    }
  }
  return files;
}

/// A text file as the root reads it, or nothing if there is none.
std::string text_or_nothing(std::filesystem::path const& path) {
  std::string text;
  as_root([&] {
    if (std::error_code ignored; exists(path, ignored)) text = read_text(path);
  });
  return from_root(text);
}

std::optional<double> finishing_time(std::filesystem::path const& folder) {
  auto const path = folder / "summary.json";
  if (!root_finds(path)) return {};
  auto summary = nlohmann::json::parse(text_or_nothing(path), nullptr, false);
  auto const status = summary.is_object() ? summary["status"] : nlohmann::json();
  if (status == "finished" && summary["time"].is_number()) return summary["time"].get<double>();
  // With no checkpoint, a finished run would be replaced.
  if (status == "stopped" || status == "failed" || root_finds(folder / checkpoint_name)) return {};
  throw damaged(path, "it does not tell how the run ended");
}

}  // namespace

OutputFolder::OutputFolder(CaseFile const& from, CaseRecord const& record,
                           RunOptions const& options)
    : case_(from),
      path_(options.out.empty() ? "out/" + from.name : options.out),
      lock_(path_),
      may_replace_(options.overwrite || options.resume) {
  require_vacancy();
  if (options.resume) plan_resume(record);
}

void OutputFolder::require_vacancy() const {
  if (may_replace_) return;
  as_root([&] {
    // A case.toml that is the case itself is no result.
    std::error_code ignored;
    bool const other_case = exists(path_ / "case.toml", ignored) &&
                            read_text(path_ / "case.toml") != case_.document.text;
    if (other_case || !earlier_results(path_).empty()) refuse_taken(path_);
  });
}

void OutputFolder::plan_resume(CaseRecord const& record) {
  auto const finished = finishing_time(path_);
  CaseRecord earlier;
  if (root_finds(path_ / checkpoint_name)) {
    checkpoint_ = std::make_unique<Checkpoint>(path_ / checkpoint_name);
    earlier.serialize(*checkpoint_);
  } else if (finished) {
    earlier = record_of(parse_case(text_or_nothing(path_ / "case.toml"), path_ / "case.toml"));
    // A program may have set these.
    earlier.bodies = record.bodies;
    earlier.double_precision = record.double_precision;
  } else {
    return;
  }
  if (finished && *finished > case_.setup.time.end) earlier.time = *finished;
  require_fit(case_, record, earlier);
  done_ = finished == case_.setup.time.end;
  if (done_ || checkpoint_) return;
  throw Error(
      Error::Kind::bad_input,
      fmt::format("the run in {} finished at time {}, and left no checkpoint to go on from. Add "
                  "--overwrite in place of --resume, or choose another folder with --out.",
                  path_.string(), *finished));
}

void OutputFolder::clear() {
  lock_.claim();
  require_vacancy();
  as_root([&] {
    for (auto const& file :
         checkpoint_ ? std::vector{path_ / "summary.json"} : earlier_results(path_)) {
      std::error_code error;
      remove(file, error);
      if (error) throw unwritable(file, error.message());
    }
  });
}

}  // namespace nuphar::detail
