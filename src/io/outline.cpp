// Turns a table of points into an outline, with the conventions of airfoil files.
#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/words.hpp"
#include "nuphar/io/number_table.hpp"
#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

std::vector<Vec3> outline_in(NumberTable const& table) {
  std::vector<Vec3> points;
  Box rest;  // It leaves out the first row, which may hold Lednicer's counts.
  for (auto const& [values, line] : table.rows) {
    Vec3 const point{values[table.column("x", 0)], values[table.column("y", 1)], 0};
    if (point == Vec3{999, 999, 0} && points.size() > 5 && norm(rest.extent()) < 100) {
      refuse_file(table.name, line,
                  "this row starts another element of an MSES airfoil. Put each element in a file "
                  "and a [[body]] of its own.");
    }
    points.push_back(point);
    if (points.size() > 1) rest.add(point);
  }
  auto const [upper, lower, z] = points[0].values;
  bool const counts = min(upper, lower) >= 2 && upper == floor(upper) && lower == floor(lower);
  double const slack = 0.05 * norm(rest.extent());
  if (counts && upper + lower + 1 == static_cast<double>(points.size()) &&
      norm(points[1] - points[1 + static_cast<std::size_t>(upper)]) < slack) {
    points.erase(points.begin());
    std::reverse(points.begin(), points.begin() + static_cast<int>(upper));
    return points;
  }
  // What follows a closed outline is a note or another curve, such as a camber line.
  if (table.cut_at > 0 && !(norm(points[0] - points.back()) < slack)) table.refuse_cut();
  if (counts && min(upper, lower) > 5 && points.size() > 5 && norm(rest.extent()) < 2 &&
      rest.gap_squared({}) < 0.01) {
    refuse_file(
        table.name, table.rows[0].line,
        fmt::format("this row counts {} and {} points, and {} follow. The file may be truncated.",
                    upper, lower, points.size() - 1));
  }
  return points;
}

}  // namespace nuphar::detail
