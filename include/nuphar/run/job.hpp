#pragma once

#include "nuphar/run/job_folder.hpp"
#include "nuphar/run/program_state.hpp"

namespace nuphar {

/// Lets a program's own loop be stopped and resumed, by giving it a checkpoint in a locked folder.
/// It needs a Runtime, and all ranks call each function together.
class Job {
 public:
  /// Reads the flags --out, --resume, --overwrite and --walltime, which override the defaults.
  Job(int argc, char** argv, RunOptions const& defaults = {})
      : Job(detail::with_flags(defaults, argc, argv, false)) {}
  explicit Job(RunOptions const& options) : folder_(options) {}

  /// Adds an item to the checkpoint. If the job is resuming, the item gets its stored value now.
  template <class T>
  void keep(std::string const& name, T& item) {
    folder_.add(name, detail::serializer_of(item));
  }

  /// Writes the checkpoint.
  void save() { folder_.save(); }

  /// Whether a signal has come or the time is up. If so, this call has written the checkpoint.
  bool must_stop() { return folder_.must_stop(); }

  bool resumed() const { return folder_.resumed(); }
  std::filesystem::path const& folder() const { return folder_.folder(); }

 private:
  detail::JobFolder folder_;
};

}  // namespace nuphar
