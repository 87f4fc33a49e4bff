#pragma once

#include <filesystem>
#include <string>

namespace nuphar::detail {

/// Returns the decompressed content of a gzip file. Throws an Error if it is damaged or too large.
std::string read_gzip(std::filesystem::path const& path);

}  // namespace nuphar::detail
