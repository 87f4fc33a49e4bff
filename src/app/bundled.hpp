// The case files that are built into the program.
#pragma once

#include <map>
#include <string>

namespace nuphar::detail {

struct Shelf {
  std::string kind;  ///< What its files are called in messages.
  std::map<std::string, std::string> texts;

  /// Throws an Error that lists the names if this is none of them.
  std::string const& text(std::string const& name) const;
};

/// The files in cases/, cases/bench/ and cases/data/.
Shelf const& bundled_cases();
Shelf const& benchmark_cases();
Shelf const& bundled_data();

}  // namespace nuphar::detail
