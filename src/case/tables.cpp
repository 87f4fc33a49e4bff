#include "case/tables.hpp"

#include <fmt/format.h>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

std::vector<Vec<double, 2>> points_in(NumberTable const& table) {
  if (table.cut_at > 0) table.refuse_cut();
  if (table.width() != 2 || table.rows.size() < 2) {
    refuse_file(
        table.name, table.rows[0].line,
        "a curve needs two or more rows, and just two columns: the argument and the value.");
  }
  std::vector<Vec<double, 2>> points;
  for (auto const& [values, line] : table.rows) {
    if (!points.empty() && !(values[0] > points.back()[0])) {
      refuse_file(table.name, line,
                  fmt::format("{} follows {} in the first column, which must rise. Sort the rows, "
                              "and remove any that repeat.",
                              values[0], points.back()[0]));
    }
    points.push_back({values[0], values[1]});
  }
  return points;
}

}  // namespace

std::shared_ptr<StoredCurve const> read_curve(Entry const& table, CaseInputs& inputs) {
  Entry const file = table.allow({"file", "periodic"}).at("file", "file = \"flow.csv\"");
  auto const periodic = table.find("periodic");
  NumberTable const rows = inputs.table(file, TableColumns::by_position);
  return std::make_shared<StoredCurve>(table.node().key,
                                       file.blame([&] { return points_in(rows); }),
                                       periodic && periodic->boolean());
}

}  // namespace nuphar::detail
