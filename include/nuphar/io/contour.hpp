// Surfaces of one value, cut by the VTK library if that is built in.
#pragma once

#include "nuphar/io/vtk.hpp"

namespace nuphar::detail {

bool has_vtk();

/// In cells, with the centre of cell I at I.
using Corner = Vec<float, 3>;

/// Appends the corners of each triangle, or in 2D each line, between the centres of a box of cells.
/// It needs VTK.
void cut_box(Region<3> const& box, int dimensions, std::vector<double>& values, double level,
             std::vector<Corner>& corners);

/// Where the values, or the lengths of vectors, pass a level. All ranks ask together, each for its
/// own cells and the ghosts above them, and the root gets the surface.
PolyData contour(Grid<3> const& grid, int dimensions, CellArray const& array, double level);

}  // namespace nuphar::detail
