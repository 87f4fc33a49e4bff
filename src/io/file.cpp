#include "nuphar/io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <utility>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{64} << 20;

std::optional<std::string> decoded(std::string bytes, char const* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return {};
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return {};
  text.resize(text.size() - out_left);
  return text;
}

std::optional<std::string> as_utf8(std::string const& bytes) {
  // Without a byte-order mark, UTF-16 shows in the zero byte of its first character.
  bool const two = bytes.size() > 1;
  if (bytes.starts_with("\xFF\xFE") || (two && bytes[1] == 0)) return decoded(bytes, "UTF-16LE");
  if (bytes.starts_with("\xFE\xFF") || (two && bytes[0] == 0)) return decoded(bytes, "UTF-16BE");
  auto text = decoded(bytes, "UTF-8");
  return text ? text : decoded(bytes, "WINDOWS-1252");
}

Error unreadable(std::filesystem::path const& path, std::string const& reason) {
  return {Error::Kind::bad_input, fmt::format("cannot read {}: {}.", path.string(), reason)};
}

}  // namespace

std::string read_text(std::filesystem::path const& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::string block(1 << 16, '\0'); file && bytes.size() <= most_text_bytes;) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block, 0, file.gcount());
  }
  if (bytes.size() > most_text_bytes)
    throw unreadable(path, "it is over 64 MiB, the limit for a text file");
  if (!file.eof()) throw unreadable(path, std::strerror(errno));
  auto const text = as_utf8(bytes);
  if (!text) throw unreadable(path, "it is not plain text. Save it as UTF-8");

  std::string plain;
  for (std::size_t n = text->starts_with("\xEF\xBB\xBF") ? 3 : 0; n < text->size(); ++n) {
    char const c = (*text)[n];
    if (c != '\r' || (*text)[n + 1] != '\n') plain += c == '\r' ? '\n' : c;
  }
  return plain;
}

MappedFile::MappedFile(std::filesystem::path const& path) {
  std::error_code error;
  size_ = file_size(path, error);
  if (error) throw unreadable(path, error.message());
  if (size_ == 0) return;
  int const file = open(path.c_str(), O_RDONLY);
  if (file < 0) throw unreadable(path, std::strerror(errno));
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
  int const failure = errno;
  close(file);
  if (start_ == MAP_FAILED) throw unreadable(path, std::strerror(failure));
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(start_, size_);
}

void make_folder_for(std::filesystem::path const& path) {
  std::error_code error;
  if (path.has_parent_path()) create_directories(path.parent_path(), error);
  if (error) throw unwritable(path, error.message());
}

OutputFile::OutputFile(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), mode == Mode::append ? "abe" : "wbe")) {
  require(file_ != nullptr);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
}

void OutputFile::write(void const* bytes, std::size_t count) {
  require(std::fwrite(bytes, 1, count, file_) == count);
}

void OutputFile::skip_to(std::uint64_t offset) {
  require(fseeko(file_, static_cast<off_t>(offset), SEEK_SET) == 0);
}

void OutputFile::flush() { require(std::fflush(file_) == 0); }

void OutputFile::sync() {
  flush();
  // Some file systems, and all pipes and devices, have nothing to sync.
  require(fsync(fileno(file_)) == 0 || errno == EINVAL);
}

void OutputFile::close() { require(std::fclose(std::exchange(file_, nullptr)) == 0); }

void OutputFile::require(bool succeeded) const {
  if (!succeeded) throw unwritable(path_, std::strerror(errno));
}

Error unwritable(std::filesystem::path const& path, std::string const& reason) {
  return {Error::Kind::resources,
          fmt::format("cannot write {}: {}. Check the folder's space and permissions, or choose "
                      "another with --out.",
                      path.string(), reason)};
}

void write_text(std::filesystem::path const& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.close();
}

}  // namespace nuphar::detail
