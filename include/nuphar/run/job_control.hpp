// What every run that can be stopped and resumed needs. This header does without Kokkos.
#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <map>

#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

/// While it lives, SIGUSR1, SIGTERM and SIGINT only ask for a stop. A second SIGINT ends the
/// process.
class StopRequests {
 public:
  explicit StopRequests(double walltime);
  ~StopRequests();
  StopRequests(StopRequests const&) = delete;
  StopRequests& operator=(StopRequests const&) = delete;

  /// Whether this rank has had a signal, or is out of time.
  bool any() const;

 private:
  double walltime_;
  std::array<struct sigaction, 4> before_{};
};

/// Keeps other runs out of a folder. The system lets go of it when the process ends, however that
/// happens.
class FolderLock {
 public:
  /// Takes the lock now if the folder has had one before. That writes nothing.
  explicit FolderLock(std::filesystem::path folder);
  ~FolderLock();
  FolderLock(FolderLock const&) = delete;
  FolderLock& operator=(FolderLock const&) = delete;

  /// Makes the folder, and takes the lock unless it is held.
  void claim();

 private:
  void take(bool create);

  std::filesystem::path folder_;
  int file_ = -1;
};

/// Whether the root sees this file.
bool root_finds(std::filesystem::path const& path);

[[noreturn]] void refuse_taken(std::filesystem::path const& folder);

[[noreturn]] void refuse_size(std::string const& name, std::size_t stored, std::size_t size);

using NamedSerializer = std::function<void(Archive&, std::string const&)>;

/// The state that a program has registered.
class ProgramState {
 public:
  static constexpr char const* prefix = "program/";

  void add(std::string const& name, NamedSerializer const& serializer);
  void serialize(Archive& archive) const;

 private:
  std::map<std::string, NamedSerializer> serializers_;
};

}  // namespace nuphar::detail
