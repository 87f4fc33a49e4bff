#include "case/toml_screen.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nuphar::detail {
namespace {

/// Returns the length of the quoted text at the start of `rest`, even if it is never closed.
std::size_t quoted_length(std::string_view rest) {
  char const quote = rest[0];
  bool const triple = rest.starts_with(std::string(3, quote));
  std::string const mark(triple ? 3 : 1, quote);
  std::size_t n = mark.size();
  while (n < rest.size() && !rest.substr(n).starts_with(mark) && (triple || rest[n] != '\n'))
    n += quote == '"' && rest[n] == '\\' ? 2 : 1;
  // Three quotes may close a text that itself ends in quotes.
  return triple ? rest.find_first_not_of(quote, n) : n + 1;
}

}  // namespace

std::optional<TomlFault> screen_toml(std::string_view text) {
  std::string_view rest = text.substr(text.starts_with("\uFEFF") ? 3 : 0);
  auto const fault = [&](std::string const& cause) {
    return TomlFault{std::ranges::count(text.begin(), rest.begin(), '\n') + std::size_t{1}, cause};
  };
  for (int dots = 0; !rest.empty();) {
    auto const c = static_cast<unsigned char>(rest[0]);
    if (c > 127) {
      return fault(
          "It has an accent, a curly quote, a no-break space or the like outside quotes. A key "
          "with such letters goes in quotes too");
    }
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots == most_toml_depth)
      return fault(fmt::format("A key has more parts than the limit of {}", most_toml_depth));
    std::size_t length = 1;
    if (c == '#') length = rest.find('\n');
    if (c == '"' || c == '\'') length = quoted_length(rest);
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return {};
}

}  // namespace nuphar::detail
