#pragma once

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// What a stream along x meets of a mesh.
struct Silhouette {
  Box box;
  double area = 0;  ///< The area of its shadow along x.
};

/// Measures the part of a mesh that lies above the height `ground`, which may be minus infinity.
Silhouette silhouette_of(Mesh const& mesh, double ground);

}  // namespace nuphar::detail
