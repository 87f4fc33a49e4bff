#pragma once

#include <string>
#include <vector>

#include "nuphar/core/macros.hpp"

namespace nuphar::detail {

/// A list of alternatives that a case file chooses from by name, such as the convection schemes.
/// Each is a struct with a static `name`, and a choice is stored as its place in the list. Kernels
/// can visit the list too, since that needs no virtual call.
template <class... Alternatives>
struct TypeList {
  static std::vector<std::string> names() { return {Alternatives::name...}; }

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Calls visit(object) with an object of the alternative at the given place.
  NUPHAR_INLINE static void with(int place, auto const& visit) {
    int n = 0;
    ((n++ == place ? visit(Alternatives{}) : void()), ...);
  }

  NUPHAR_END_TAKING_CLOSURES
};

}  // namespace nuphar::detail
