// Divides the lines of a table into cells, and tells numbers from words.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace nuphar::detail {

using Cells = std::vector<std::string>;

/// Removes a comment from a line. A spreadsheet's errors, such as #N/A and #REF!, are not comments.
std::string without_comment(std::string const& line);

bool is_number(std::string const& cell);

bool has_digit(std::string const& cell);

/// Returns the cells of a line that has this separator, or else guesses how it is divided.
Cells cells_of(std::string const& line, char separator);

/// Returns whether some cell is a number, or all are in full-width digits. Those cannot be read as
/// numbers, but must not pass for a title either.
bool has_numbers(Cells const& cells);

/// Returns whether a cell is a word or a label, and not merely a mistyped number.
bool is_prose(std::string const& cell);

/// Returns the cells of a line of headings without their units in brackets, and the line's
/// separator. That is '\n' if only blanks separate the cells.
std::pair<Cells, char> heading_cells(std::string line);

}  // namespace nuphar::detail
