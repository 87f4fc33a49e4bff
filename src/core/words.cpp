#include "nuphar/core/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  constexpr std::string_view typeset_minus = "\u2212";
  bool const negated = word.starts_with(typeset_minus);
  if (negated || word.starts_with('+')) {
    word.remove_prefix(negated ? typeset_minus.size() : 1);
    if (word.starts_with('-')) return {};
  }
  std::array<char, 400> plain;
  if (word.empty() || word.size() > plain.size()) return {};
  // A decimal comma becomes a point, and the D that Fortran writes for an exponent becomes an e.
  char const* const end = std::ranges::transform(word, plain.data(), [](char c) {
                            return c == ',' ? '.' : (c == 'D' || c == 'd' ? 'e' : c);
                          }).out;
  double value = 0;
  auto const [stop, error] = std::from_chars(plain.data(), end, value);
  if (stop != end) return {};
  // A number that is out of range becomes zero if its exponent is negative, and otherwise infinite.
  if (error != std::errc{}) value = word.find('-', 1) == std::string::npos ? HUGE_VAL : 0;
  return negated ? -value : value;
}

void refuse_file(std::string const& name, std::int64_t line, std::string const& message) {
  throw Error(
      Error::Kind::bad_input,
      fmt::format("{}{}: {}", name, line > 0 ? fmt::format(", line {}", line) : "", message));
}

std::string excerpt(std::string_view word) {
  std::string start(word.substr(0, 40));
  std::ranges::replace_if(
      start, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return start;
}

std::optional<std::u32string> characters_of(std::string_view text) {
  try {
    return std::filesystem::path(std::u8string(text.begin(), text.end())).u32string();
  } catch (std::filesystem::filesystem_error const&) {
    return {};
  }
}

std::string_view whole_characters(std::string_view text, std::size_t begin, std::size_t end) {
  auto const start = [&](std::size_t n) {
    while (n > 0 && n < text.size() && (text[n] & 0xC0) == 0x80) --n;
    return std::min(n, text.size());
  };
  return text.substr(start(begin), start(end) - start(begin));
}

std::string_view WordReader::next() { return read(true); }

std::string_view WordReader::next_in_line() { return read(false); }

std::string_view WordReader::read(bool across_lines) {
  for (;;) {
    while (!rest_.empty() && is_blank(rest_[0]) && !ends_line(rest_[0])) rest_.remove_prefix(1);
    std::string_view const word(rest_.begin(), std::ranges::find_if(rest_, is_blank));
    rest_.remove_prefix(word.size());
    if (word == "\\") {
      across_lines = true;
    } else if (!word.empty() || rest_.empty() || !across_lines) {
      return word;
    } else {
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
      ++line_;
    }
  }
}

}  // namespace nuphar::detail
