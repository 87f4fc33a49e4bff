// Lists of closures of different types, which a kernel can capture and inline.
#pragma once

#include "nuphar/core/macros.hpp"

namespace nuphar::detail {

/// The empty list.
struct End {
  NUPHAR_INLINE void each(auto const& /*visit*/) const {}
};

template <class Closure, class Rest>
struct Link {
  int id;  ///< What the closure belongs to.
  Closure closure;
  Rest rest;

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Calls visit(id, closure) for each in the list.
  NUPHAR_INLINE void each(auto const& visit) const {
    visit(id, closure);
    rest.each(visit);
  }

  NUPHAR_END_TAKING_CLOSURES
};

}  // namespace nuphar::detail
