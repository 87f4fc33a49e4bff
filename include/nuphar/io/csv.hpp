#pragma once

#include <string>
#include <vector>

namespace nuphar::detail {

/// Formats a line of names, and quotes those that need it.
std::string csv_line(std::vector<std::string> const& names);

/// Formats a line of numbers, each with enough digits to be read back exactly.
std::string csv_line(std::vector<double> const& values);

}  // namespace nuphar::detail
