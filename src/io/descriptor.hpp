#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

namespace nuphar::detail {

/// An open file that is written at chosen offsets, with no buffer in between. Every failure throws
/// an Error that names the file.
class Descriptor {
 public:
  /// The flags are those of the system's `open`.
  Descriptor(std::filesystem::path path, int flags);
  ~Descriptor();
  Descriptor(Descriptor const&) = delete;
  Descriptor& operator=(Descriptor const&) = delete;

  /// The number by which the system's calls know the file.
  int number() const { return number_; }

  void write_at(std::uint64_t offset, std::span<std::byte const> bytes) const;
  void resize(std::uint64_t size) const;

  /// Waits until the disk has all that was written.
  void sync() const;
  void close();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  int number_;
};

/// Gives the `fcntl` lock on `count` bytes of a file a type, such as F_WRLCK or F_UNLCK. A count of
/// zero means the whole file. The lock belongs to the open file and not to the process, so it also
/// holds between threads. Returns false on failure, with the reason in `errno`.
bool set_lock(int file, short type, bool wait, std::uint64_t offset = 0, std::uint64_t count = 0);

}  // namespace nuphar::detail
