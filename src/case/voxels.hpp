// The keys of a case file that describe a scanned sample.
#pragma once

#include "case/shape.hpp"

namespace nuphar::detail {

/// Reads the scan that a table names, and makes it the primitive of `shape`.
void read_voxel_shape(Entry const& table, Setup const& setup, ShapeUse const& use,
                      CaseInputs& inputs, Shape& shape);

}  // namespace nuphar::detail
