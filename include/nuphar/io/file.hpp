// Reads and writes files. Every failure throws an Error that names the file.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

/// Reads a text file in UTF-8, UTF-16 or Windows-1252, with any kind of line end. The result is in
/// UTF-8, with Unix line ends.
std::string read_text(std::filesystem::path const& path);

/// The bytes of a file of any size, which the system reads as they are needed.
class MappedFile {
 public:
  explicit MappedFile(std::filesystem::path const& path);
  ~MappedFile();
  MappedFile(MappedFile const&) = delete;
  MappedFile& operator=(MappedFile const&) = delete;

  std::string_view bytes() const { return {static_cast<char const*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

/// The Error for a file that cannot be written.
Error unwritable(std::filesystem::path const& path, std::string const& reason);

/// Makes the folders on the way to a file.
void make_folder_for(std::filesystem::path const& path);

/// A file that is written from start to end, through a buffer. It does not ask whose file it
/// replaces, so a run gets the path from `WrittenFiles::begin`.
class OutputFile {
 public:
  enum class Mode { replace, append };

  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::replace);
  ~OutputFile();
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;

  void write(void const* bytes, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Moves on to an offset, and leaves a gap that can be filled later.
  void skip_to(std::uint64_t offset);
  void flush();
  /// Waits until the disk has all that was written.
  void sync();
  void close();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::FILE* file_ = nullptr;
};

/// Writes a whole OutputFile.
void write_text(std::filesystem::path const& path, std::string_view text);

}  // namespace nuphar::detail
