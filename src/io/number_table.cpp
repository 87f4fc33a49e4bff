#include "nuphar/io/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "nuphar/body/box.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/io/words.hpp"

namespace nuphar::detail {
namespace {

using Cells = std::vector<std::string>;

/// The cells that are not empty, without their blanks, quotes and brackets.
Cells split(std::string const& line, std::string_view separators) {
  Cells cells(1);
  bool quoted = false;
  for (char const c : line) {
    quoted = quoted != (c == '"');
    if (!quoted && separators.find(c) != std::string::npos) {
      cells.emplace_back();
    } else if (std::string_view(" \t\"()[]").find(c) == std::string::npos) {
      cells.back() += c;
    }
  }
  std::erase(cells, "");
  return cells;
}

/// A comma is a decimal mark if something else parts the cells, and it stands within one.
Cells cells_of(std::string const& line) {
  Cells const cells = split(line, "; \t");
  bool const parted = cells.size() > 1 && std::ranges::none_of(cells, [](std::string const& cell) {
                        return cell.starts_with(',') || cell.ends_with(',');
                      });
  return parted ? cells : split(line, ",; \t");
}

Cells headings_of(std::string line) {
  // Units go in brackets.
  for (auto open = line.find_first_of("(["); open != std::string::npos;
       open = line.find_first_of("([")) {
    line.erase(open, min(line.find_first_of(")]", open), line.size()) - open + 1);
  }
  Cells names =
      split(lower_case(line), line.find_first_of(",;\t") == std::string::npos ? " #" : ",;\t#");
  for (std::string& name : names) name.resize(min(name.find_first_of("/_"), name.size()));
  return std::ranges::count(names, "x") == 1 && std::ranges::count(names, "y") == 1 ? names
                                                                                    : Cells{};
}

bool has_digit(std::string const& cell) {
  return cell.find_first_of("0123456789") != std::string::npos;
}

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
  NumberTable table{name};
  std::istringstream lines(text);
  int number = 0;
  int last_title = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    Cells const cells = cells_of(line.substr(0, line.find('#')));
    std::vector<double> values;
    while (values.size() < cells.size() && parse_number(cells[values.size()])) {
      values.push_back(*parse_number(cells[values.size()]));
    }
    bool const whole = values.size() == cells.size();
    bool const is_row =
        table.rows.empty()
            ? cells.size() > 1 &&
                  (whole || (!values.empty() && std::ranges::all_of(cells, has_digit)))
            : !values.empty();
    if (!is_row) {
      if (table.rows.empty() && !headings_of(line).empty()) table.headings = headings_of(line);
      if (!table.rows.empty() && !cells.empty() && last_title == 0) last_title = number;
      continue;
    }
    table.cut_at = last_title;
    if (table.cut_at > 0) break;
    auto const odd = std::ranges::find_if_not(values, [](double v) { return std::isfinite(v); });
    if (!whole || odd != values.end()) {
      refuse_file(name, number,
                  fmt::format("'{}' is not a finite number. Correct it, or remove the row.",
                              excerpt(cells[odd - values.begin()])));
    }
    std::size_t const columns =
        table.rows.empty() ? table.headings.size() : table.rows[0].values.size();
    if (columns > 0 && values.size() != columns) {
      refuse_file(
          name, number,
          fmt::format("the table has {} columns, and this row has {}. Fill every cell, and part "
                      "cells with semicolons if decimals have commas.",
                      columns, values.size()));
    }
    table.rows.push_back({values, number});
  }
  if (table.rows.empty()) {
    refuse_file(name, 0,
                "there are no rows of numbers in it. Save it as CSV or plain text, with x and y in "
                "columns.");
  }
  return table;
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
