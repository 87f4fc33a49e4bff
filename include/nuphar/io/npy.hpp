// Reads scans from NumPy's .npy files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nuphar/core/region.hpp"

namespace nuphar::detail {

struct Scan {
  Index<3> size;            ///< The voxels along x, y and z.
  std::vector<char> solid;  ///< There is a flag for each, with x running fastest.
};

/// Reads an array of numbers that is indexed [z, y, x], or [y, x] in 2D. A voxel is solid if its
/// value is above the threshold. Throws an Error that names the file.
Scan parse_scan(std::string_view bytes, std::string const& name, int dimensions, double threshold);

}  // namespace nuphar::detail
