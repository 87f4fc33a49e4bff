#include "case/bundled.hpp"

#include <fmt/format.h>

#include <vector>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

std::string const& BundledFiles::text(std::string const& name) const {
  if (texts.contains(name)) return texts.at(name);
  std::vector<std::string> names;
  names.reserve(texts.size());
  for (auto const& entry : texts) names.push_back(entry.first);
  throw Error(Error::Kind::bad_input, fmt::format("there is no {} '{}'. Choose from {}.", kind,
                                                  name, fmt::join(names, ", ")));
}

BundledFiles const& bundled_cases() {
  static BundledFiles const files{"file or bundled case",
                                  {
#include "cases.inc"
                                  }};
  return files;
}

BundledFiles const& benchmark_cases() {
  static BundledFiles const files{"benchmark",
                                  {
#include "bench.inc"
                                  }};
  return files;
}

BundledFiles const& whole_runs() {
  static BundledFiles const files{"whole run",
                                  {
#include "whole_runs.inc"
                                  }};
  return files;
}

BundledFiles const& bundled_data() {
  static BundledFiles const files{"bundled file",
                                  {
#include "data.inc"
                                  }};
  return files;
}

}  // namespace nuphar::detail
