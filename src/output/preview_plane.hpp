// Chooses the plane that the preview shows. `nuphar-post` follows the same rules.
#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/motion/arrangement.hpp"

namespace nuphar::detail {

struct PreviewPlane {
  Region<3> cells;  ///< One layer of cells, or the two between which the plane lies.
  Index<3> axes;    ///< The axes that point to the right, upwards, and across the plane.

  /// Returns the two components of a vector that lie in the plane.
  template <class T>
  Vec<T, 2> seen(Vec<T, 3> const& v) const {
    return {v[axes[0]], v[axes[1]]};
  }
};

/// Returns an upright plane that cuts through the bodies, as docs/postprocessing.md describes.
PreviewPlane preview_plane(Setup const& setup, Arrangement const& bodies);

}  // namespace nuphar::detail
