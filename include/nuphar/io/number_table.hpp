// Tables of numbers, as spreadsheets save them and as people type them.
#pragma once

#include <string>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

/// The heading of a column, and what it was taken to mean.
struct Heading {
  /// `exact` is a heading such as "X (mm)", `clear` one such as "pos_x" or "Easting", and `likely`
  /// one such as "rotor_x", which may name a coordinate or something else.
  enum class Match { none, likely, clear, exact };

  std::string written;
  std::string meaning;  ///< This is "x", "y", "z", "scale", "size", "id", or empty if unknown.
  Match match = Match::none;
};

/// Interprets the cells of a line of headings. Each meaning goes to the first of the columns that
/// match it best.
std::vector<Heading> interpret_headings(std::vector<std::string> const& cells);

struct NumberTable {
  struct Row {
    std::vector<double> values;  ///< A cell that holds text is infinite here.
    int line;
  };

  std::string name;  ///< The name of its file, for messages.
  std::vector<Heading> headings;
  bool by_position = true;  ///< A column whose heading is unknown may be read by its position.
  std::vector<Row> rows;    ///< There is at least one, and all have the same length.
  int cut_at = 0;           ///< The line of a title between these rows and further ones, or zero.

  /// Returns the number of columns.
  std::size_t width() const;

  /// Returns the column that has this meaning. Failing that, it returns `position` if that column
  /// may be read by its position, and otherwise -1.
  int column(std::string const& meaning, int position) const;

  /// Returns a warning if the headings leave it in doubt which columns have these meanings, and
  /// otherwise an empty text. The meanings are listed in the order of their usual positions.
  std::string doubts(std::vector<std::string> const& meanings) const;

  [[noreturn]] void refuse_cut() const;
};

/// Says whether a table's headings may tell which of its columns are x and y.
enum class TableColumns { by_heading, by_position };

/// Reads a table that has the columns x and y. It skips titles, comments and footnotes. Throws an
/// Error that names the file and the line.
NumberTable parse_table(std::string const& text, std::string const& name,
                        TableColumns columns = TableColumns::by_heading);

/// Returns the points of a table in their order around a shape. It also reads Lednicer's format,
/// which lists an airfoil's upper and lower surfaces separately, after a row with their counts.
std::vector<Vec3> outline_in(NumberTable const& table);

}  // namespace nuphar::detail
