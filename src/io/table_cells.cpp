#include "io/table_cells.hpp"

#include <algorithm>
#include <locale>

#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

/// This stands in for the blanks of a heading while `split` runs, since that drops blanks.
constexpr char kept_blank = '\x1F';

/// Splits a line into cells, and removes their blanks and quotes.
Cells split(std::string const& line, std::string_view separators) {
  // Old airfoil files have numbers in brackets. In a spreadsheet's, those would be negative.
  std::string_view const dropped =
      line.find_first_of(",;") == std::string::npos ? " \t\"()" : " \t\"";
  Cells cells(1);
  bool quoted = false;
  for (char const c : line) {
    quoted = quoted != (c == '"');
    if (!quoted && separators.find(c) != std::string::npos) {
      cells.emplace_back();
    } else if (dropped.find(c) == std::string::npos) {
      cells.back() += c;
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Splits a line whose separator is not known. A comma counts as a decimal mark if something else
/// separates the cells.
Cells loose_cells(std::string const& line) {
  Cells cells = split(line, "; \t");
  std::erase(cells, "");
  auto const dangles = [](std::string const& cell) {
    return cell.starts_with(',') || cell.ends_with(',');
  };
  if (cells.size() < 2 || std::ranges::any_of(cells, dangles)) cells = split(line, ",; \t");
  std::erase(cells, "");
  return cells;
}

}  // namespace

std::string without_comment(std::string const& line) {
  auto const start = std::min(line.find('#'), line.size());
  std::string const word = line.substr(start, line.find_first_of(",; \t", start) - start);
  return word == "#N/A" || word.ends_with('!') || word.ends_with('?') ? line
                                                                      : line.substr(0, start);
}

bool is_number(std::string const& cell) { return parse_number(cell).has_value(); }

bool has_digit(std::string const& cell) {
  return cell.find_first_of("0123456789") != std::string::npos;
}

Cells cells_of(std::string const& line, char separator) {
  return line.find(separator) != std::string::npos ? split(line, {&separator, 1})
                                                   : loose_cells(line);
}

bool has_numbers(Cells const& cells) {
  auto const is_full_width = [](std::string const& cell) { return cell.starts_with("\xEF\xBC"); };
  return std::ranges::any_of(cells, is_number) ||
         (cells.size() > 1 && std::ranges::all_of(cells, is_full_width));
}

bool is_prose(std::string const& cell) {
  auto const letters = [](char a, char b) {
    return std::isalpha(a, std::locale::classic()) && std::isalpha(b, std::locale::classic());
  };
  return !is_number(cell) && !cell.starts_with('#') &&
         (cell.ends_with('=') || std::ranges::adjacent_find(cell, letters) != cell.end());
}

std::pair<Cells, char> heading_cells(std::string line) {
  for (auto open = line.find_first_of("(["); open != std::string::npos;
       open = line.find_first_of("([")) {
    line.erase(open, std::min(line.find_first_of(")]", open), line.size()) - open + 1);
  }
  std::erase(line, '#');
  std::string_view const marks = ";\t,";
  auto const* mark = std::ranges::find_first_of(marks, line);
  bool const marked = mark != marks.end();
  if (marked) std::ranges::replace(line, ' ', kept_blank);
  Cells cells = marked ? split(line, {mark, 1}) : loose_cells(line);
  for (std::string& cell : cells) {
    std::ranges::replace(cell, kept_blank, ' ');
    cell.erase(cell.find_last_not_of(' ') + 1).erase(0, cell.find_first_not_of(' '));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return {cells, marked ? *mark : '\n'};
}

}  // namespace nuphar::detail
