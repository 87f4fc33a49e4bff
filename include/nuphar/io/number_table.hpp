// Tables of numbers, as spreadsheets save them and as people type them.
#pragma once

#include <string>
#include <vector>

#include "nuphar/core/vec.hpp"

namespace nuphar::detail {

struct NumberTable {
  struct Row {
    std::vector<double> values;
    int line;
  };

  std::string name;  ///< Of its file, for messages.
  /// In lower case and without units. There are none unless they include x and y. Columns
  /// other than those, z and scale may hold text.
  std::vector<std::string> headings;
  std::vector<Row> rows;  ///< One or more, all of the same length.
  int cut_at = 0;         ///< The line of a title between these rows and further ones, or zero.

  /// The column with this heading or -1, and in a table without headings, `otherwise`.
  int column(std::string const& heading, int otherwise) const;

  [[noreturn]] void refuse_cut() const;
};

/// Skips titles and comments. Throws an Error that names the file and the line.
NumberTable parse_table(std::string const& text, std::string const& name);

/// The points of a table in their order around a shape. Lednicer's format lists an airfoil's two
/// sides apart, after a row with their counts.
std::vector<Vec3> outline_in(NumberTable const& table);

}  // namespace nuphar::detail
