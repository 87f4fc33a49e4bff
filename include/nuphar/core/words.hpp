// The words and numbers of text files that other programs and people wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nuphar::detail {

/// A number with a point or a comma for its decimals, in any locale. It may be NaN or infinite.
std::optional<double> parse_number(std::string_view word);

/// Throws an Error of the kind `bad_input`, with its line unless that is zero.
[[noreturn]] void refuse_file(std::string const& name, std::int64_t line,
                              std::string const& message);

/// The start of a word, fit for a message.
std::string excerpt(std::string_view word);

/// The code points of a text, if it is UTF-8.
std::optional<std::u32string> characters_of(std::string_view text);

/// The bytes from `begin` up to `end`, with both moved back to the start of a character.
std::string_view whole_characters(std::string_view text, std::size_t begin, std::size_t end);

/// Reads a text word by word.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  /// Both are empty when there is none. A backslash at the end of a line continues that line.
  std::string_view next();
  std::string_view next_in_line();

  /// Of the last word.
  std::int64_t line() const { return line_; }

 private:
  std::string_view read(bool across_lines);

  std::string_view rest_;
  std::int64_t line_ = 1;
};

}  // namespace nuphar::detail
