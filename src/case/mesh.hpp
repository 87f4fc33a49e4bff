// The keys of a case file that describe a mesh.
#pragma once

#include "case/shape.hpp"

namespace nuphar::detail {

/// These are the values of the key `solid`, by the numbers of the sides and then `no_side`.
inline Words const solid_names{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "none"};

/// Reads the mesh that a table names, and makes it the primitive of `shape`.
void read_mesh_shape(Entry const& table, Grid<3> const& grid, ShapeUse const& use,
                     CaseInputs& inputs, Shape& shape);

}  // namespace nuphar::detail
