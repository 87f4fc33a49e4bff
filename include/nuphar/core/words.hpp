// Helpers for reading words and numbers from text files, such as meshes and tables, that people or
// other programs wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nuphar::detail {

/// Returns the number that a word spells, or nothing if it spells none. The decimal separator may
/// be a point or a comma, whatever the locale. The result may be NaN or infinite.
std::optional<double> parse_number(std::string_view word);

/// Throws an Error of the kind `bad_input`. Its message names the file, and also the line unless
/// `line` is zero.
[[noreturn]] void refuse_file(std::string const& name, std::int64_t line,
                              std::string const& message);

/// Returns the first 40 bytes of a word, for quoting in a message. Bytes that are not printable
/// ASCII become question marks.
std::string excerpt(std::string_view word);

/// Returns the Unicode code points of a text, or nothing if the text is not valid UTF-8.
std::optional<std::u32string> characters_of(std::string_view text);

/// Returns the bytes of a text from `begin` up to `end`. Both are first moved back to the start of
/// a UTF-8 character, so that no character is cut in two.
std::string_view whole_characters(std::string_view text, std::size_t begin, std::size_t end);

/// Reads a text word by word, where white space separates the words, and counts its lines.
class WordReader {
 public:
  explicit WordReader(std::string_view text) : rest_(text) {}

  /// Returns the next word, or an empty one at the end of the text.
  std::string_view next();
  /// Returns the next word of the current line, or an empty one at the end of the line. A backslash
  /// at the end of a line continues that line.
  std::string_view next_in_line();

  /// Returns the number of the line on which the last word was read, counted from 1.
  std::int64_t line() const { return line_; }

 private:
  std::string_view read(bool across_lines);

  std::string_view rest_;  ///< The part of the text that has not been read yet.
  std::int64_t line_ = 1;
};

}  // namespace nuphar::detail
