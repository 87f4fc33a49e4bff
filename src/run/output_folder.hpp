#pragma once

#include "nuphar/case.hpp"
#include "nuphar/io/checkpoint.hpp"
#include "nuphar/run/job_control.hpp"
#include "run/case_record.hpp"

namespace nuphar::detail {

/// What a run finds in its folder, and may do with that. All ranks make each call together.
class OutputFolder {
 public:
  /// Throws if the run may not go on there. It changes nothing.
  OutputFolder(CaseFile const& from, CaseRecord const& record, RunOptions const& options);

  std::filesystem::path const& path() const { return path_; }

  /// Whether it is to resume a run that has reached the same end.
  bool is_done() const { return done_; }

  /// The one to resume from, or null.
  Checkpoint* checkpoint() const { return checkpoint_.get(); }

  /// Takes the folder, and removes what the run will not go on from.
  void clear();

  /// So that the disk gets its space back when the file is replaced.
  void close_checkpoint() { checkpoint_.reset(); }

 private:
  void require_vacancy() const;
  void plan_resume(CaseRecord const& record);

  CaseFile const& case_;
  std::filesystem::path path_;
  FolderLock lock_;
  bool may_replace_;
  bool done_ = false;
  std::unique_ptr<Checkpoint> checkpoint_;
};

}  // namespace nuphar::detail
