// A linked list of closures, each of its own type. A kernel can capture the list and inline them
// all.
#pragma once

#include "nuphar/core/macros.hpp"

namespace nuphar::detail {

/// The empty list, which also ends every other list.
struct End {
  NUPHAR_INLINE void each(auto const& /*visit*/) const {}
};

/// A list that starts with one closure and goes on with `rest`, which is another Link or an End.
template <class Closure, class Rest>
struct Link {
  int id;  ///< The number of the body, side or field that the closure belongs to.
  Closure closure;
  Rest rest;

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Calls visit(id, closure) for each closure in the list, in order.
  NUPHAR_INLINE void each(auto const& visit) const {
    visit(id, closure);
    rest.each(visit);
  }

  NUPHAR_END_TAKING_CLOSURES
};

}  // namespace nuphar::detail
