// Screens a TOML text for the inputs that toml++ does not handle safely.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nuphar::detail {

/// A dotted key may have this many parts, and lists and tables may be nested this deep.
inline constexpr int most_toml_depth = 64;

struct TomlFault {
  std::size_t line;
  std::string cause;
};

/// Finds a key with too many parts, or a character beyond ASCII outside quotes and comments.
std::optional<TomlFault> screen_toml(std::string_view text);

}  // namespace nuphar::detail
