#include "nuphar/io/csv.hpp"

#include <fmt/format.h>

namespace nuphar::detail {

std::string csv_line(std::vector<std::string> const& names) {
  std::vector<std::string> fields;
  for (std::string const& name : names) {
    std::string quoted = "\"";
    for (char const c : name) quoted.append(c == '"' ? 2 : 1, c);
    fields.push_back(name.find_first_of(",\"\r\n") == std::string::npos ? name : quoted + '"');
  }
  return fmt::format("{}\n", fmt::join(fields, ","));
}

std::string csv_line(std::vector<double> const& values) {
  return fmt::format("{}\n", fmt::join(values, ","));
}

}  // namespace nuphar::detail
