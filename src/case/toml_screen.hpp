// A first look at a TOML text, for what toml++ is not safe with.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nuphar::detail {

/// The most parts of a dotted key, and the most lists and tables within each other.
inline constexpr int most_toml_depth = 64;

struct TomlFault {
  std::size_t line;
  std::string cause;
};

/// Finds a key with too many parts, or a character beyond ASCII outside quotes and comments.
std::optional<TomlFault> screen_toml(std::string_view text);

}  // namespace nuphar::detail
