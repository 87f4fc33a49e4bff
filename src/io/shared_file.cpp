#include "io/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

SharedFile::SharedFile(std::filesystem::path path, LayOut const& lay_out)
    : path_(std::move(path)), part_(path_.string() + ".part") {
  as_root([&] {
    std::error_code error;
    if (path_.has_parent_path()) create_directories(path_.parent_path(), error);
    // A rank of a killed run may still have an old one open.
    unlink(part_.c_str());
    try {
      offsets_ = lay_out(part_);
    } catch (Error const&) {
      unlink(part_.c_str());
      throw;
    }
  });
  offsets_ = from_root(offsets_);
  // Opening the folder makes NFS forget that this name once led to what is now the last whole file.
  ::close(open(absolute(part_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  file_ = open(part_.c_str(), O_WRONLY | O_CLOEXEC);
  require(file_ >= 0);
}

SharedFile::~SharedFile() {
  if (file_ >= 0) ::close(file_);
  if (!committed_) unlink(part_.c_str());
}

void SharedFile::put(std::size_t array, Region<3> const& whole, Region<3> const& box,
                     std::span<std::byte const> values) const {
  std::int64_t const bytes = std::ssize(values) / box.size();
  // So many cells follow each other in the file.
  std::int64_t run = box.extent(0);
  for (int j = 0; j < 2 && box.extent(j) == whole.extent(j); ++j) run *= box.extent(j + 1);
  for (std::int64_t n = 0; n < box.size(); n += run) {
    auto rest = values.subspan(n * bytes, run * bytes);
    auto place = static_cast<off_t>(offsets_[array]) + whole.rank(box.cell(n)) * bytes;
    while (!rest.empty()) {
      ssize_t const written = pwrite(file_, rest.data(), rest.size(), place);
      require(written > 0);
      rest = rest.subspan(written);
      place += written;
    }
  }
}

void SharedFile::close() {
  require(fsync(file_) == 0 || errno == EINVAL);
  require(::close(std::exchange(file_, -1)) == 0);
}

void SharedFile::commit(std::function<void(std::filesystem::path const&)> const& amend) {
  wait_for_ranks();
  as_root([&] {
    if (amend) {
      amend(part_);
      sync(part_);
    }
    require(std::rename(part_.c_str(), path_.c_str()) == 0);
    sync(absolute(path_).parent_path());
  });
  committed_ = true;
}

void SharedFile::sync(std::filesystem::path const& path) const {
  int const file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  require(file >= 0);
  int const failure = fsync(file) == 0 ? 0 : errno;
  ::close(file);
  errno = failure;
  require(failure == 0 || failure == EINVAL);
}

void SharedFile::require(bool succeeded) const {
  if (!succeeded) throw unwritable(path_, std::strerror(errno));
}

}  // namespace nuphar::detail
