#include "bundled.hpp"

#include <fmt/format.h>

#include <vector>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {

std::string const& Shelf::text(std::string const& name) const {
  if (texts.contains(name)) return texts.at(name);
  std::vector<std::string> names;
  names.reserve(texts.size());
  for (auto const& entry : texts) names.push_back(entry.first);
  throw Error(Error::Kind::bad_input, fmt::format("there is no {} '{}'. Choose from {}.", kind,
                                                  name, fmt::join(names, ", ")));
}

Shelf const& bundled_cases() {
  static Shelf const shelf{"file or bundled case",
                           {
#include "cases.inc"
                           }};
  return shelf;
}

Shelf const& benchmark_cases() {
  static Shelf const shelf{"benchmark",
                           {
#include "bench.inc"
                           }};
  return shelf;
}

Shelf const& bundled_data() {
  static Shelf const shelf{"bundled file",
                           {
#include "data.inc"
                           }};
  return shelf;
}

}  // namespace nuphar::detail
