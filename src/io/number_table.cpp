#include "nuphar/io/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>
#include <sstream>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"
#include "nuphar/shape/box.hpp"

namespace nuphar::detail {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_rows = 100'000;
constexpr std::size_t longest_line = 10'000;

/// The cells, without their blanks and quotes.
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

/// Without a known separator, a comma is a decimal mark if something else parts the cells.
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

/// A spreadsheet's marks for errors, such as #N/A and #REF!, start no comment.
std::string without_comment(std::string const& line) {
  auto const start = min(line.find('#'), line.size());
  std::string const word = line.substr(start, line.find_first_of(",; \t", start) - start);
  return word == "#N/A" || word.ends_with('!') || word.ends_with('?') ? line
                                                                      : line.substr(0, start);
}

bool is_number(std::string const& cell) { return parse_number(cell).has_value(); }

bool has_digit(std::string const& cell) {
  return cell.find_first_of("0123456789") != std::string::npos;
}

class TableParser {
 public:
  explicit TableParser(std::string const& name) : table_{name} {}

  NumberTable parse(std::string const& text) {
    std::istringstream lines(text);
    int number = 0;
    int title = 0;
    for (std::string line; table_.cut_at == 0 && std::getline(lines, line);) {
      ++number;
      if (line.size() > longest_line) {
        refuse_file(table_.name, number,
                    fmt::format("the line is longer than the limit of {} bytes. Save the file as "
                                "CSV or plain text, with a line for each point.",
                                longest_line));
      }
      std::string const plain = without_comment(line);
      bool const parted = plain.find(separator_) != std::string::npos;
      Cells const cells = parted ? split(plain, {&separator_, 1}) : loose_cells(plain);
      if (is_row(cells)) {
        table_.cut_at = title;
        if (title == 0) add_row(cells, number);
      } else if (table_.rows.empty()) {
        look_for_headings(line);
      } else if (!cells.empty() && title == 0) {
        title = number;
      }
    }
    if (table_.rows.empty()) {
      refuse_file(table_.name, 0,
                  "it has no rows of two or more numbers. Save it as CSV or plain text, with x and "
                  "y in columns.");
    }
    return table_;
  }

 private:
  /// Whether a line is meant as a row, even if it is faulty, and not as a title or a footnote.
  bool is_row(Cells const& cells) const {
    if (cells.empty()) return false;
    if (table_.rows.empty() && table_.headings.empty()) {
      return cells.size() > 1 && is_number(cells[0]) &&
             std::ranges::all_of(
                 cells, [](auto const& cell) { return has_digit(cell) || is_number(cell); });
    }
    int const x = table_.headings.empty() ? 0 : table_.column("x", 0);
    bool const labelled = x == 0 && cells[0].size() > 3 &&
                          std::isalpha(cells[0][0], std::locale::classic()) && !has_digit(cells[0]);
    // Digits of other scripts are no numbers here, and must not pass for a title either.
    bool const foreign = cells.size() > 1 && std::ranges::all_of(cells, [](auto const& cell) {
                           return cell.starts_with("\xEF\xBC");
                         });
    return !labelled && (foreign || std::ranges::any_of(cells, is_number));
  }

  void look_for_headings(std::string line) {
    // Units go in brackets, or after a slash.
    for (auto open = line.find_first_of("(["); open != std::string::npos;
         open = line.find_first_of("([")) {
      line.erase(open, min(line.find_first_of(")]", open), line.size()) - open + 1);
    }
    std::erase(line, '#');
    std::string_view const marks = ";\t,";
    auto const* mark = std::ranges::find_first_of(marks, line);
    Cells names =
        mark == marks.end() ? loose_cells(lower_case(line)) : split(lower_case(line), {mark, 1});
    for (std::string& name : names) name.resize(min(name.find('/'), name.size()));
    if (std::ranges::count(names, "x") != 1 || std::ranges::count(names, "y") != 1) return;
    table_.headings = names;
    separator_ = mark == marks.end() ? '\n' : *mark;
  }

  void add_row(Cells cells, int line) {
    if (table_.rows.size() == most_rows) {
      refuse_file(
          table_.name, line,
          fmt::format("the table has more rows than the limit of {}. Use fewer points or copies.",
                      most_rows));
    }
    Cells const& headings = table_.headings;
    std::size_t const columns =
        !headings.empty() ? headings.size()
                          : (table_.rows.empty() ? cells.size() : table_.rows[0].values.size());
    if (cells.size() > columns) {
      refuse_file(table_.name, line,
                  fmt::format("the table has {} columns, and this row has {}. Part cells with "
                              "semicolons if decimals have commas.",
                              columns, cells.size()));
    }
    cells.resize(columns);
    auto& row = table_.rows.emplace_back(NumberTable::Row{{}, line});
    Cells const needed{"x", "y", "z", "scale"};
    for (std::size_t k = 0; k < columns; ++k) {
      row.values.push_back(parse_number(cells[k]).value_or(infinity));
      if (std::isfinite(row.values[k]) ||
          (!headings.empty() && std::ranges::count(needed, headings[k]) == 0))
        continue;
      refuse_file(
          table_.name, line,
          fmt::format("'{}' in column {} is not a finite number. Correct it, or remove the row.",
                      excerpt(cells[k]), k + 1));
    }
  }

  NumberTable table_;
  char separator_ = '\n';  ///< Of the headings, if they have one.
};

}  // namespace

int NumberTable::column(std::string const& heading, int otherwise) const {
  if (headings.empty()) return otherwise < std::ssize(rows[0].values) ? otherwise : -1;
  auto const found = std::ranges::find(headings, heading);
  return found == headings.end() ? -1 : static_cast<int>(found - headings.begin());
}

void NumberTable::refuse_cut() const {
  refuse_file(name, cut_at,
              "there is text between the rows of numbers. Remove it, or start it with #.");
}

NumberTable parse_table(std::string const& text, std::string const& name) {
  return TableParser(name).parse(text);
}

std::vector<Vec3> outline_in(NumberTable const& table) {
  std::vector<Vec3> points;
  Box rest;
  for (auto const& [values, line] : table.rows) {
    points.push_back({values[table.column("x", 0)], values[table.column("y", 1)], 0});
    if (points.size() > 1) rest.add(points.back());
  }
  // What follows a closed outline is another curve, such as a camber line.
  if (table.cut_at > 0 && !(norm(points[0] - points.back()) < 0.05 * norm(rest.extent())))
    table.refuse_cut();
  auto const [upper, lower, z] = points[0].values;
  bool const counts = min(upper, lower) >= 2 && upper == floor(upper) && lower == floor(lower);
  double const slack = 0.05 * norm(rest.extent());
  if (counts && upper + lower + 1 == static_cast<double>(points.size()) &&
      norm(points[1] - points[1 + static_cast<std::size_t>(upper)]) < slack) {
    points.erase(points.begin());
    std::reverse(points.begin(), points.begin() + static_cast<int>(upper));
  } else if (counts && min(upper, lower) > 5 && points.size() > 5 && norm(rest.extent()) < 2 &&
             rest.gap_squared({}) < 0.01) {
    refuse_file(
        table.name, table.rows[0].line,
        fmt::format("this row counts {} and {} points, and {} follow. The file may be truncated.",
                    upper, lower, points.size() - 1));
  }
  return points;
}

}  // namespace nuphar::detail
