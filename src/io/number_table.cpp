#include "nuphar/io/number_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>
#include <sstream>
#include <utility>

#include "io/table_cells.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

constexpr std::size_t most_rows = 100'000;
constexpr std::size_t longest_line = 10'000;

/// A line above the rows that may hold their headings.
struct HeadingLine {
  NumberTable table;      ///< Only its headings are set.
  char separator = '\n';  ///< This is '\n' if only blanks separate the headings.
  int line = 0;

  /// Returns how well the worse of x and y is matched by a heading.
  Heading::Match match() const {
    int const x = table.column("x", -1);
    int const y = table.column("y", -1);
    return min(x, y) < 0 ? Heading::Match::none
                         : std::min(table.headings[x].match, table.headings[y].match);
  }

  /// Returns a rank, by which a line of headings keeps its place against a line of units below it.
  std::pair<Heading::Match, bool> merit() const {
    return {match(), std::ranges::any_of(table.headings,
                                         [](Heading const& h) { return !h.meaning.empty(); })};
  }

  /// Returns whether a line is the first row under these headings. That tells them from a title.
  bool heads(std::string const& row) const {
    bool const marked = separator != '\n';
    if (table.headings.empty() || (marked && row.find(separator) == std::string::npos))
      return false;
    Cells const cells = cells_of(row, separator);
    bool const named = match() != Heading::Match::none;
    if (marked && named) return has_numbers(cells);
    if (std::ranges::count_if(cells, is_number) < 2) return false;
    // The name of an airfoil often has two words, as its rows have two numbers.
    bool const may_be_name =
        !named && cells.size() == 2 &&
        (!marked || (separator == '\t' && has_digit(table.headings[0].written)));
    return cells.size() == table.headings.size() && !may_be_name &&
           (is_number(cells[0]) || table.column("id", -1) == 0);
  }
};

HeadingLine as_headings(std::string const& line, int number, TableColumns columns) {
  auto const [cells, separator] = heading_cells(line);
  HeadingLine result{{.headings = interpret_headings(cells)}, separator, number};
  for (Heading& heading : result.table.headings) {
    if (columns == TableColumns::by_position) heading = {heading.written};
  }
  bool const is_title = cells.size() < 2 || std::ranges::any_of(cells, is_number);
  return is_title && result.match() != Heading::Match::exact ? HeadingLine{} : result;
}

class TableParser {
 public:
  TableParser(std::string const& name, TableColumns columns) : table_{name}, columns_(columns) {}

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
      if (table_.rows.empty() && table_.headings.empty() && candidate_.heads(plain))
        adopt(candidate_);
      Cells const cells = cells_of(plain, separator_);
      if (is_row(cells) && !is_footnote(plain, cells)) {
        table_.cut_at = title;
        if (table_.rows.empty() && spoilt_line_ > 0) add_row(spoilt_, spoilt_line_);
        if (title == 0) add_row(cells, number);
      } else if (table_.rows.empty()) {
        note_if_spoilt(cells_of(plain, candidate_.separator), number);
        look_for_headings(as_headings(line, number, columns_));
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
  /// Returns whether a line is meant as a row, even if it is faulty, and not as a title.
  bool is_row(Cells const& cells) const {
    if (cells.empty()) return false;
    if (table_.rows.empty() && table_.headings.empty()) {
      return cells.size() > 1 && is_number(cells[0]) &&
             std::ranges::all_of(
                 cells, [](auto const& cell) { return has_digit(cell) || is_number(cell); });
    }
    bool const labelled = table_.column("x", 0) == 0 && cells[0].size() > 3 &&
                          std::isalpha(cells[0][0], std::locale::classic()) && !has_digit(cells[0]);
    std::string const first = table_.column("id", -1) == 0 ? lower_case(cells[0]) : "";
    return !labelled && first != "total" && first != "sum" && has_numbers(cells);
  }

  /// Returns whether a line below some rows is a note that happens to hold numbers, such as
  /// "t= 12 Cm0= -0.05". A line that has the form of a row is a faulty row instead.
  bool is_footnote(std::string const& line, Cells const& cells) const {
    if (table_.rows.empty() || std::ranges::none_of(cells, is_prose)) return false;
    auto const holds_number = [&](int k) { return k < std::ssize(cells) && is_number(cells[k]); };
    if (holds_number(table_.column("x", 0)) && holds_number(table_.column("y", 1))) return false;
    return cells.size() > table_.width() ||
           (is_prose(cells[0]) && line.find_first_of(",;") == std::string::npos &&
            separator_ == '\n');
  }

  /// A curve's headings may be any words, so a first row with a faulty cell looks like a title. It
  /// counts as a row if it has a number, and lies between headings and further rows.
  void note_if_spoilt(Cells const& cells, int line) {
    if (columns_ != TableColumns::by_position || cells.empty()) return;
    bool const fits = cells.size() <= candidate_.table.headings.size() && has_numbers(cells);
    if (fits && spoilt_line_ > 0) return;
    spoilt_ = cells;
    spoilt_line_ = fits ? line : 0;
  }

  /// Headings that are exactly x and y hold at once. Any others must wait for a row that fits them.
  void look_for_headings(HeadingLine const& found) {
    if (found.match() == Heading::Match::exact) {
      adopt(found);
    } else if (!found.table.headings.empty() && found.merit() >= candidate_.merit()) {
      candidate_ = found;
    }
  }

  void adopt(HeadingLine const& found) {
    separator_ = found.separator;
    std::vector<Heading>& headings = table_.headings = found.table.headings;
    // A section is sometimes given in the x-z plane.
    if (headings.size() == 2 && headings[1].meaning == "z") headings[1] = {headings[1].written};
    table_.by_position = true;
    int const x = table_.column("x", 0);
    int const y = table_.column("y", 1);
    if (found.match() == Heading::Match::none && (x != 0 || y != 1)) {
      Cells written;
      for (Heading const& heading : headings) written.push_back(excerpt(heading.written));
      written.resize(min(written.size(), std::size_t{8}));
      refuse_file(table_.name, found.line,
                  fmt::format("the headings '{}' show that the first two columns are not x and y. "
                              "Head the columns that hold the coordinates x and y.",
                              fmt::join(written, "', '")));
    }
    table_.by_position = found.match() != Heading::Match::exact && max(x, y) == 1;
  }

  void add_row(Cells cells, int line) {
    if (table_.rows.size() == most_rows) {
      refuse_file(
          table_.name, line,
          fmt::format("the table has more rows than the limit of {}. Use fewer points or copies.",
                      most_rows));
    }
    if (cells.size() == 2 && has_only_bounds()) table_.rows.clear();
    std::size_t const columns = table_.width() > 0 ? table_.width() : cells.size();
    if (cells.size() > columns) {
      refuse_file(table_.name, line,
                  fmt::format("the table has {} columns, and this row has {}. Separate cells with "
                              "semicolons if decimals have commas.",
                              columns, cells.size()));
    }
    cells.resize(columns);
    auto& row = table_.rows.emplace_back(NumberTable::Row{{}, line});
    for (int k = 0; k < std::ssize(cells); ++k) {
      row.values.push_back(parse_number(cells[k]).value_or(infinity));
      if (std::isfinite(row.values[k]) || !needs_number(k)) continue;
      refuse_file(
          table_.name, line,
          fmt::format("'{}' in column {} is not a finite number. Correct it, or remove the row.",
                      excerpt(cells[k]), k + 1));
    }
  }

  bool needs_number(int k) const {
    return table_.headings.empty() || k == table_.column("x", 0) || k == table_.column("y", 1) ||
           k == table_.column("z", -1) || k == table_.column("scale", -1);
  }

  /// Returns whether the only row so far could be the one with which an MSES airfoil file starts.
  /// That row holds the least and the largest x of MSES's grid, and then those of y.
  bool has_only_bounds() const {
    if (!table_.headings.empty() || table_.rows.size() != 1) return false;
    std::vector<double> const& first = table_.rows[0].values;
    return first.size() >= 4 && first[0] < first[1] && first[2] < first[3];
  }

  NumberTable table_;
  TableColumns columns_;
  HeadingLine candidate_;
  Cells spoilt_;
  int spoilt_line_ = 0;
  char separator_ = '\n';  ///< The separator of the headings, or '\n' if they have none.
};

}  // namespace

std::size_t NumberTable::width() const {
  return !headings.empty() || rows.empty() ? headings.size() : rows[0].values.size();
}

int NumberTable::column(std::string const& meaning, int position) const {
  auto const found = std::ranges::find(headings, meaning, &Heading::meaning);
  if (found != headings.end()) return static_cast<int>(found - headings.begin());
  bool const usable = by_position && position >= 0 && std::cmp_less(position, width()) &&
                      (headings.empty() || headings[position].meaning.empty());
  return usable ? position : -1;
}

std::string NumberTable::doubts(std::vector<std::string> const& meanings) const {
  Cells guesses;
  for (int n = 0; n < std::ssize(meanings) && !headings.empty(); ++n) {
    int const k = column(meanings[n], n);
    if (k < 0 || headings[k].match > Heading::Match::likely) continue;
    guesses.push_back(fmt::format("'{}' as {}", excerpt(headings[k].written), meanings[n]));
  }
  if (guesses.empty()) return "";
  return fmt::format(
      "its headings do not clearly name its columns. It is read with {}. If that is "
      "right, give them those headings.",
      fmt::join(guesses, " and "));
}

void NumberTable::refuse_cut() const {
  refuse_file(name, cut_at,
              "there is text between the rows of numbers. Remove it, or start it with #.");
}

NumberTable parse_table(std::string const& text, std::string const& name, TableColumns columns) {
  return TableParser(name, columns).parse(text);
}

}  // namespace nuphar::detail
