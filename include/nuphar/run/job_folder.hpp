#pragma once

#include <optional>

#include "nuphar/case.hpp"
#include "nuphar/io/checkpoint.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {

/// The part of a Job that does not need Kokkos: its folder, its checkpoint and its signals.
class JobFolder {
 public:
  explicit JobFolder(RunOptions const& options);
  ~JobFolder();
  JobFolder(JobFolder const&) = delete;
  JobFolder& operator=(JobFolder const&) = delete;

  void add(std::string const& name, NamedSerializer const& serializer);
  void save();
  bool must_stop();

  bool resumed() const { return earlier_.has_value(); }
  std::filesystem::path const& folder() const { return folder_; }

 private:
  StopRequests requests_;
  std::filesystem::path folder_;
  FolderLock lock_;
  std::unique_ptr<WrittenFiles> files_;
  ProgramState state_;
  std::optional<Checkpoint> earlier_;
};

}  // namespace nuphar::detail
