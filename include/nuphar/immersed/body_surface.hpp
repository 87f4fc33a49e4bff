#pragma once

#include "nuphar/motion/arrangement.hpp"

namespace nuphar::detail {

/// A body's walls within the domain: triangles that face the fluid, or in 2D, lines.
struct BodySurface {
  std::vector<Vec3> points;
  std::vector<std::int64_t> corners;  ///< As many for each as there are dimensions.
};

BodySurface body_surface(Arrangement const& arrangement, int body);

}  // namespace nuphar::detail
