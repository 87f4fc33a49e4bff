#pragma once

#include "nuphar/run/job_folder.hpp"
#include "nuphar/run/program_state.hpp"

namespace nuphar {

/// Makes a program's own loop one that can be stopped and resumed. It needs a Runtime, and all
/// ranks make each call together.
class Job {
 public:
  /// Takes --out, --resume, --overwrite and --walltime, over the defaults.
  Job(int argc, char** argv, RunOptions const& defaults = {})
      : Job(detail::with_flags(defaults, argc, argv, false)) {}
  explicit Job(RunOptions const& options) : folder_(options) {}

  /// Adds something to the checkpoint. When resuming, it gets its stored value now.
  template <class T>
  void keep(std::string const& name, T& item) {
    folder_.add(name, detail::serializer_of(item));
  }

  /// Writes the checkpoint.
  void save() { folder_.save(); }

  /// Whether a signal has come or the time is up. The checkpoint has then been written.
  bool must_stop() { return folder_.must_stop(); }

  bool resumed() const { return folder_.resumed(); }
  std::filesystem::path const& folder() const { return folder_.folder(); }

 private:
  detail::JobFolder folder_;
};

}  // namespace nuphar
