#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace nuphar::detail {

/// What tells a file from another of the same name, also after it has been copied or moved.
struct Fingerprint {
  bool whole = true;  ///< If false, it covers only the start of the file, and anything may follow.
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;  ///< Of those bytes, or if they are many, of a sample of them.

  bool operator==(Fingerprint const&) const = default;

  bool matches(std::filesystem::path const& path) const;
};

/// The fingerprint of a whole file, or of its first bytes. There is none if they cannot be read.
std::optional<Fingerprint> fingerprint_of(std::filesystem::path const& path,
                                          std::optional<std::uint64_t> first_bytes = {});

/// Up to `count` bytes of a file. The result is empty if no such file can be read.
std::string bytes_in(std::filesystem::path const& path, std::size_t count,
                     std::uint64_t offset = 0);

}  // namespace nuphar::detail
