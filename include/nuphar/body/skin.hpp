#pragma once

#include "nuphar/body/arrangement.hpp"

namespace nuphar::detail {

/// A body's walls within the domain: triangles that face the fluid, or in 2D, lines.
struct Skin {
  std::vector<Vec3> points;
  std::vector<std::int64_t> corners;  ///< As many for each as there are dimensions.
};

Skin skin_of(Arrangement const& arrangement, int body);

}  // namespace nuphar::detail
