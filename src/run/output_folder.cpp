#include "run/output_folder.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/file_names.hpp"
#include "run/unrecorded_run.hpp"

namespace nuphar::detail {
namespace {

bool holds_text(std::filesystem::path const& path, std::string const& text) {
  return bytes_in(path, text.size() + 1) == text;
}

/// Returns whether a summary's entry `until` tells that a run has met a goal, or a stricter one.
bool has_met(nlohmann::json until, std::optional<Goal> const& goal) {
  return goal && until.is_object() && until["met"] == true && until["goal"] == goal->name() &&
         until["tolerance"].is_number() && until["tolerance"] <= goal->tolerance;
}

}  // namespace

OutputFolder::OutputFolder(CaseFile const& from, CaseRecord const& record,
                           RunOptions const& options)
    : case_(from),
      path_(options.out.empty() ? "out/" + from.name : options.out),
      lock_(path_),
      files_(path_ / record_name) {
  as_root([&] {
    has_record_ = files_.load();
    if (!has_record_) adopt_unrecorded_run(path_, files_);
    if (!options.overwrite && !options.resume) require_no_results();
  });
  if (options.resume) plan_resume(record);
  if (done_) return;
  as_root([&] {
    if (checkpoint_) adopt_checkpoint(files_, path_ / checkpoint_name);
    protect_inputs();
    files_.require_free(path_ / checkpoint_name);
    if (auto const copy = path_for_case()) files_.require_free(*copy);
  });
}

void OutputFolder::require_no_results() const {
  auto const copy = path_ / case_name;
  for (auto const& file : files_.paths()) {
    if (file != copy && is_taken(file)) refuse_earlier_results(path_);
  }
  // A case.toml that is this very case is not a result.
  if (!is_taken(copy) || read_text(copy) == case_.document.text) return;
  if (files_.owns(copy)) refuse_earlier_results(path_);
  throw Error(
      Error::Kind::bad_input,
      fmt::format("{} differs from the case as it would run. Add --overwrite to run there "
                  "all the same, which keeps that file, or choose another folder with --out.",
                  copy.string()));
}

/// How the earlier run finished, if its summary says that it did.
std::optional<OutputFolder::Ending> OutputFolder::earlier_ending() const {
  auto const path = path_ / summary_name;
  std::string text;
  bool const found = root_finds(path) && on_any_rank(files_.lists(path));
  if (!found) return {};
  as_root([&] { text = read_text(path); });
  auto summary = nlohmann::json::parse(from_root(text), nullptr, false);
  auto const status = summary.is_object() ? summary["status"] : nlohmann::json();
  if (status == "finished" && summary["time"].is_number())
    return Ending{summary["time"].get<double>(), has_met(summary["until"], case_.goal)};
  if (status == "stopped" || status == "failed" || root_finds(path_ / checkpoint_name)) return {};
  // Without a checkpoint the run would start anew, and might replace a finished one.
  throw Error(Error::Kind::bad_input,
              fmt::format("{} is damaged: it does not tell how the run ended. Put a good copy in "
                          "its place, or move it away to start anew.",
                          path.string()));
}

/// The text of the earlier run's case, which is empty if the folder has no copy that can be
/// trusted.
std::string OutputFolder::case_as_run() const {
  std::string text;
  as_root([&] {
    for (char const* name : {case_name, case_as_run_name}) {
      auto const path = path_ / name;
      if (has_record_ ? files_.owns(path) : is_taken(path)) text = read_text(path);
    }
  });
  return from_root(text);
}

void OutputFolder::plan_resume(CaseRecord const& record) {
  auto const finished = earlier_ending();
  auto const nothing_to_resume = [&] {
    return Error(
        Error::Kind::bad_input,
        fmt::format("the run in {} finished at time {}, and left no checkpoint to go on from. Add "
                    "--overwrite in place of --resume, or choose another folder with --out.",
                    path_.string(), finished->time));
  };
  CaseRecord earlier;
  if (root_finds(path_ / checkpoint_name)) {
    checkpoint_ = std::make_unique<Checkpoint>(path_ / checkpoint_name);
    earlier.serialize(*checkpoint_);
  } else if (finished) {
    std::string const text = case_as_run();
    if (text.empty()) throw nothing_to_resume();
    earlier = record_of(parse_case(text, path_ / case_name));
    // A program may have set these two, so the text does not tell them.
    earlier.bodies = record.bodies;
    earlier.double_precision = record.double_precision;
  } else {
    return;
  }
  if (finished && finished->time > case_.setup.time.end) earlier.time = finished->time;
  done_ = finished && (finished->time == case_.setup.time.end || finished->meets_goal);
  require_same_flow(case_, record, earlier, done_);
  if (!done_ && !checkpoint_) throw nothing_to_resume();
}

/// A file that the case reads is the user's from now on, even if a run wrote it.
void OutputFolder::protect_inputs() {
  for (auto const& file : files_read_by(case_)) files_.disown(file.second);
  // The case's own file loses nothing if the same text is written to it.
  std::filesystem::path const source = case_.document.root.place;
  if (!holds_text(source, case_.document.text)) files_.disown(source);
}

/// Where the copy of the case goes. None is needed if the user's own case.toml has the same text,
/// and the checkpoint will keep it too.
std::optional<std::filesystem::path> OutputFolder::path_for_case() const {
  auto usual = path_ / case_name;
  if (files_.may_write(usual)) return usual;
  if (case_.checkpoints && holds_text(usual, case_.document.text)) return {};
  return path_ / case_as_run_name;
}

void OutputFolder::prepare() {
  lock_.claim();
  as_root([&] {
    auto const copy = path_for_case();
    // These go first, since a run that resumes after a kill would trust them.
    files_.remove(path_ / summary_name);
    if (!checkpoint_) files_.remove(path_ / checkpoint_name);
    for (auto const& file : files_.paths()) {
      bool const is_case = file == path_ / case_name || file == path_ / case_as_run_name;
      if (file != copy && (!checkpoint_ || is_case || file.extension() == ".part"))
        files_.remove(file);
    }
    if (copy && !holds_text(*copy, case_.document.text))
      files_.write(*copy, case_.document.text, {.durable = true});
  });
  checkpoint_.reset();
}

}  // namespace nuphar::detail
