#include "nuphar/run/job_control.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <thread>
#include <utility>

#include "case/entry.hpp"
#include "io/descriptor.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {
namespace {

/// A run waits this many seconds for the lock, since the ranks of a killed job take a while to end.
constexpr double lock_timeout = 1.5;

}  // namespace

FolderLock::FolderLock(std::filesystem::path folder) : folder_(std::move(folder)) {
  as_root([&] {
    file_ = open((folder_ / lock_name).c_str(), O_RDWR | O_CLOEXEC);
    was_missing_ = file_ < 0 && errno == ENOENT;
    if (file_ >= 0) lock();
  });
}

FolderLock::~FolderLock() {
  if (file_ >= 0) close(file_);
}

void FolderLock::claim() {
  as_root([&] {
    if (file_ >= 0) return;
    auto const path = folder_ / lock_name;
    make_folder_for(path);
    file_ = open(path.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | (was_missing_ ? O_EXCL : 0), 0666);
    if (file_ < 0) throw errno == EEXIST ? in_use() : unwritable(folder_, std::strerror(errno));
    lock();
  });
}

void FolderLock::lock() {
  for (Stopwatch const stopwatch; !set_lock(file_, F_WRLCK, false);) {
    if (errno != EAGAIN && errno != EACCES) {
      return fmt::print(
          stderr,
          "warning: the file system of {} has no locks, so nothing keeps a second run out.\n",
          folder_.string());
    }
    if (stopwatch.seconds() > lock_timeout) {
      close(std::exchange(file_, -1));
      throw in_use();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

Error FolderLock::in_use() const {
  return {Error::Kind::bad_input,
          fmt::format("{} is in use by another run. Wait for that to end, or choose another folder "
                      "with --out.",
                      folder_.string())};
}

bool root_finds(std::filesystem::path const& path) {
  bool found = false;
  as_root([&] {
    // A file that is only out of reach must not pass for one that was never written.
    std::error_code error;
    auto const status = symlink_status(path, error);
    if (!status_known(status)) {
      throw Error(Error::Kind::resources,
                  fmt::format("cannot look for {}: {}.", path.string(), error.message()));
    }
    found = exists(status);
  });
  return on_any_rank(found);
}

void refuse_earlier_results(std::filesystem::path const& folder) {
  throw Error(
      Error::Kind::bad_input,
      fmt::format("{} holds results already. Add --resume to go on from them or --overwrite to "
                  "replace them, or choose another folder with --out.",
                  folder.string()));
}

void refuse_size(std::string const& name, std::size_t stored, std::size_t size) {
  throw Error(
      Error::Kind::bad_input,
      fmt::format("the checkpoint does not fit this run: its entry {} has the size {}, and the "
                  "run's has {}. Resume with the program that wrote it.",
                  name, stored, size));
}

void ProgramState::add(std::string const& name, NamedSerializer const& serializer) {
  if (is_safe_name(name) && serializers_.emplace(prefix + name, serializer).second) return;
  throw Error(Error::Kind::bad_input,
              fmt::format("'{}' cannot name an entry of the checkpoint: each is kept once, and {}",
                          name, name_rule));
}

void ProgramState::serialize(Archive& archive) const {
  for (auto const& [name, serializer] : serializers_) serializer(archive, name);
}

}  // namespace nuphar::detail
