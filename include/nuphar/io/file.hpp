// Reading and writing files, with every failure an Error.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

/// A text file as UTF-8 with plain line ends, from UTF-8, UTF-16 or Windows-1252 with any.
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

Error unwritable(std::filesystem::path const& path, std::string const& reason);

class OutputFile {
 public:
  enum class Mode {
    whole,      ///< It takes the place of any old file on `close`, so no reader sees a part of it.
    growing,    ///< It can be read while it is written.
    continued,  ///< The same, after what it holds already.
  };

  /// Makes the folders on the way to it.
  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::whole);
  ~OutputFile();
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;

  void write(void const* bytes, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  /// Leaves a gap for others to fill.
  void skip_to(std::uint64_t place);
  void flush();
  /// Waits until the disk has it all.
  void sync();
  void close();

 private:
  void require(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path written_;
  std::FILE* file_ = nullptr;
};

void write_text(std::filesystem::path const& path, std::string_view text);

}  // namespace nuphar::detail
