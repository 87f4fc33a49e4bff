#pragma once

#include <string>
#include <vector>

namespace nuphar::detail {

/// A line of names, each in quotes if it needs them.
std::string csv_line(std::vector<std::string> const& names);

/// A line of numbers, each with the digits that give it back exactly.
std::string csv_line(std::vector<double> const& values);

}  // namespace nuphar::detail
