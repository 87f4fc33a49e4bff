// The parts that every run needs to be stopped and resumed. This header does not include Kokkos.
#pragma once

#include <filesystem>
#include <map>

#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

/// While any of these lives, on any thread, SIGUSR1, SIGTERM and SIGINT only ask all of them for a
/// stop, and a second SIGINT ends the process. The last to end puts the program's own handlers
/// back.
class StopRequests {
 public:
  /// `walltime` is in seconds since the program began.
  explicit StopRequests(double walltime);
  ~StopRequests();
  StopRequests(StopRequests const&) = delete;
  StopRequests& operator=(StopRequests const&) = delete;

  /// Whether this rank has had a signal, or is out of time.
  bool any() const;

 private:
  double walltime_;
};

inline constexpr char const* lock_name = ".lock";

/// Keeps other runs out of a folder, also those in the same process. The system releases the lock
/// when the process ends, however that happens. All ranks use it together, and the root holds it.
class FolderLock {
 public:
  /// Takes the lock now if the folder has a lock file already. This writes nothing.
  explicit FolderLock(std::filesystem::path folder);
  ~FolderLock();
  FolderLock(FolderLock const&) = delete;
  FolderLock& operator=(FolderLock const&) = delete;

  /// Makes the folder and its lock file, and takes the lock, unless it is held already. It throws
  /// if another run has come to the folder since the constructor looked at it.
  void claim();

 private:
  void lock();
  Error in_use() const;

  std::filesystem::path folder_;
  int file_ = -1;
  bool was_missing_ = false;  ///< Whether the constructor found no lock file.
};

/// Whether the root rank sees this file. All ranks ask together.
bool root_finds(std::filesystem::path const& path);

/// Throws the Error for a folder with results that the user has not asked to resume or replace.
[[noreturn]] void refuse_earlier_results(std::filesystem::path const& folder);

/// Writes an item to an archive, or reads it, under the name that is given.
using NamedSerializer = std::function<void(Archive&, std::string const&)>;

/// The items that a program has added to the checkpoint with `keep`.
class ProgramState {
 public:
  static constexpr char const* prefix = "program/";

  void add(std::string const& name, NamedSerializer const& serializer);
  void serialize(Archive& archive) const;

 private:
  std::map<std::string, NamedSerializer> serializers_;
};

}  // namespace nuphar::detail
