#pragma once

#include "io/written_files.hpp"
#include "nuphar/case.hpp"
#include "nuphar/io/checkpoint.hpp"
#include "nuphar/run/job_control.hpp"
#include "run/case_record.hpp"

namespace nuphar::detail {

/// Finds out what a run's folder holds, decides whether the run may use it, and prepares it. All
/// ranks call each function together.
class OutputFolder {
 public:
  /// Throws if the run may not use the folder. It changes no file.
  OutputFolder(CaseFile const& from, CaseRecord const& record, RunOptions const& options);

  std::filesystem::path const& path() const { return path_; }
  WrittenFiles& files() { return files_; }

  /// Whether the run is asked to resume one that has already reached the same end or goal.
  bool is_done() const { return done_; }

  /// The checkpoint to resume from, or null.
  Checkpoint* checkpoint() const { return checkpoint_.get(); }

  /// Locks the folder, removes the earlier files that this run does not continue, and writes the
  /// case. It also closes the checkpoint, so that the disk gets its space back when it is replaced.
  void prepare();

 private:
  struct Ending {
    double time;
    bool meets_goal;  ///< Whether the run has met the goal that the case now sets.
  };

  void require_no_results() const;
  std::optional<Ending> earlier_ending() const;
  std::string case_as_run() const;
  void plan_resume(CaseRecord const& record);
  void protect_inputs();
  std::optional<std::filesystem::path> path_for_case() const;

  CaseFile const& case_;
  std::filesystem::path path_;
  FolderLock lock_;
  WrittenFiles files_;
  bool has_record_ = false;
  bool done_ = false;
  std::unique_ptr<Checkpoint> checkpoint_;
};

}  // namespace nuphar::detail
