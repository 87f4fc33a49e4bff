#include "nuphar/run/job_control.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

#include "case/entry.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {
namespace {

/// The last would kill a process whose file passes its limit. Ignored, it gives an error instead.
constexpr std::array signals{SIGUSR1, SIGTERM, SIGINT, SIGXFSZ};

/// The ranks of a killed job may take so many seconds to go.
constexpr double lock_patience = 1.5;

Stopwatch const since_launch;
std::atomic<bool> signalled = false;

}  // namespace

StopRequests::StopRequests(double walltime) : walltime_(walltime) {
  for (std::size_t n = 0; n < signals.size(); ++n) {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { signalled = true; };
    if (signals[n] == SIGXFSZ) action.sa_handler = SIG_IGN;
    action.sa_flags = static_cast<int>(SA_RESTART | (signals[n] == SIGINT ? SA_RESETHAND : 0));
    sigaction(signals[n], &action, &before_[n]);
  }
}

StopRequests::~StopRequests() {
  // A job that has been asked to stop may be asked again while it leaves.
  if (signalled.exchange(false)) return;
  for (std::size_t n = 0; n < signals.size(); ++n) sigaction(signals[n], &before_[n], nullptr);
}

bool StopRequests::any() const { return signalled || since_launch.seconds() >= walltime_; }

FolderLock::FolderLock(std::filesystem::path folder) : folder_(std::move(folder)) {
  as_root([&] { take(false); });
}

FolderLock::~FolderLock() {
  if (file_ >= 0) close(file_);
}

void FolderLock::claim() {
  as_root([&] { take(true); });
}

void FolderLock::take(bool create) {
  if (file_ >= 0) return;
  std::error_code error;
  if (create) create_directories(folder_, error);
  if (error) throw unwritable(folder_, error.message());
  file_ = open((folder_ / ".lock").c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
  if (file_ < 0 && create) throw unwritable(folder_, std::strerror(errno));
  for (Stopwatch const stopwatch; file_ >= 0 && flock(file_, LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK) {
      return fmt::print(
          stderr,
          "warning: the file system of {} has no locks, so nothing keeps a second run out.\n",
          folder_.string());
    }
    if (stopwatch.seconds() > lock_patience) {
      close(std::exchange(file_, -1));
      throw Error(
          Error::Kind::bad_input,
          fmt::format("{} is in use by another run. Wait for that to end, or choose another "
                      "folder with --out.",
                      folder_.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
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

void refuse_taken(std::filesystem::path const& folder) {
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
