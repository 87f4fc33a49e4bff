// The rims of an open surface, and the triangles that extend or close them.
#pragma once

#include <functional>
#include <span>

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// A closed loop of open edges. It lists its vertices in the direction in which their triangles
/// run through them.
using Rim = std::vector<int>;

/// Returns the loops that bound a set of consistently oriented triangles.
std::vector<Rim> rims_of(std::span<Triangle const> triangles);

/// Returns the vector area that a rim encloses, which is that of any surface that it bounds.
Vec3 enclosed_area(Mesh const& mesh, Rim const& rim);

/// Returns how many times a rim runs anticlockwise around the line through x along an axis.
int turns_around(Mesh const& mesh, Rim const& rim, Vec3 const& x, int axis);

/// Adds a strip of triangles from a rim to the places that moved(x) gives for its vertices, and
/// returns the new rim. Only the edges from a to b for which extends(a, b) is true get a strip.
Rim extrude(Mesh& mesh, Rim const& rim, std::function<Vec3(Vec3)> const& moved,
            std::function<bool(Vec3 const&, Vec3 const&)> const& extends = {});

/// Adds triangles that close a rim. They may overlap, but those that do cancel in the winding
/// number.
void cap(Mesh& mesh, Rim rim);

}  // namespace nuphar::detail
