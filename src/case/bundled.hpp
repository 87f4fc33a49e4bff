// The case files that are built into the program.
#pragma once

#include <map>
#include <string>

namespace nuphar::detail {

struct BundledFiles {
  std::string kind;  ///< What its files are called in messages.
  std::map<std::string, std::string> texts;

  /// Returns the text of a file. Throws an Error that lists the names if there is no such file.
  std::string const& text(std::string const& name) const;
};

/// These return the files in cases/, cases/bench/, cases/bench/whole/ and cases/data/, in that
/// order.
BundledFiles const& bundled_cases();
BundledFiles const& benchmark_cases();
BundledFiles const& whole_runs();
BundledFiles const& bundled_data();

}  // namespace nuphar::detail
