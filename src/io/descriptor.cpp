#include "io/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "nuphar/io/file.hpp"

namespace nuphar::detail {

Descriptor::Descriptor(std::filesystem::path path, int flags)
    : path_(std::move(path)), number_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  require(number_ >= 0);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void Descriptor::write_at(std::uint64_t offset, std::span<std::byte const> bytes) const {
  while (!bytes.empty()) {
    ssize_t const written = pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require(written > 0);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void Descriptor::resize(std::uint64_t size) const {
  require(ftruncate(number_, static_cast<off_t>(size)) == 0);
}

void Descriptor::sync() const {
  // Some file systems have nothing to sync, and say so with EINVAL.
  require(fsync(number_) == 0 || errno == EINVAL);
}

void Descriptor::close() { require(::close(std::exchange(number_, -1)) == 0); }

void Descriptor::require(bool succeeded) const {
  if (!succeeded) throw unwritable(path_, std::strerror(errno));
}

bool set_lock(int file, short type, bool wait, std::uint64_t offset, std::uint64_t count) {
  struct flock range {};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(count);
  while (fcntl(file, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace nuphar::detail
