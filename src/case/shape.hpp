// The keys of a case file that describe a shape.
#pragma once

#include "case/inputs.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

struct Placing {
  Formula3 position;
  Formula3 rotation;
};

Placing read_placing(Entry const& table, int dimensions);

/// Reads a body's shape and its map. The table may also have the `other` keys. The shape will be
/// used at sizes from scales[0] to scales[1].
Shape read_shape(Entry const& table, Words const& other, Setup const& setup, CaseInputs& inputs,
                 Vec<double, 2> const& scales);

}  // namespace nuphar::detail
