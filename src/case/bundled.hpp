// The case files that are built into the program.
#pragma once

#include <map>
#include <string>

namespace nuphar::detail {

struct BundledFiles {
  std::string kind;  ///< What its files are called in messages.
  std::map<std::string, std::string> texts;

  /// Throws an Error that lists the names if this is none of them.
  std::string const& text(std::string const& name) const;
};

/// The files in cases/, cases/bench/ and cases/data/.
BundledFiles const& bundled_cases();
BundledFiles const& benchmark_cases();
BundledFiles const& bundled_data();

}  // namespace nuphar::detail
