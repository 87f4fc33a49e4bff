#include "io/fingerprint.hpp"

#include <algorithm>
#include <fstream>

#include "nuphar/io/checkpoint.hpp"

namespace nuphar::detail {
namespace {

/// A checksum covers at most this many blocks, which are spread evenly over a larger file.
constexpr std::uint64_t most_blocks = 16;
constexpr std::uint64_t block_bytes = 1 << 16;

}  // namespace

bool Fingerprint::matches(std::filesystem::path const& path) const {
  return fingerprint_of(path, whole ? std::nullopt : std::optional(bytes)) == *this;
}

std::optional<Fingerprint> fingerprint_of(std::filesystem::path const& path,
                                          std::optional<std::uint64_t> first_bytes) {
  std::error_code error;
  std::uint64_t const size = file_size(path, error);
  Fingerprint print{.whole = !first_bytes, .bytes = first_bytes.value_or(size)};
  if (error || size < print.bytes) return {};
  std::uint64_t const stride = std::max(block_bytes, (print.bytes + most_blocks - 1) / most_blocks);
  for (std::uint64_t offset = 0; offset < print.bytes; offset += stride) {
    std::uint64_t const count = std::min(block_bytes, print.bytes - offset);
    std::string const block = bytes_in(path, count, offset);
    if (block.size() != count) return {};
    print.checksum +=
        checksum(std::as_bytes(std::span(block)), Word::byte, static_cast<std::int64_t>(offset));
  }
  return print;
}

std::string bytes_in(std::filesystem::path const& path, std::size_t count, std::uint64_t offset) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string bytes(count, '\0');
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace nuphar::detail
