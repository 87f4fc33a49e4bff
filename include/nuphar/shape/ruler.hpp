#pragma once

#include <array>
#include <map>
#include <vector>

#include "nuphar/exec/tiles.hpp"
#include "nuphar/shape/wall.hpp"

namespace nuphar::detail {

/// What the grid sees of one body, before any thickening. Points are arms from the body's origin,
/// in the domain's axes.
struct BodySize {
  double volume = 0;  ///< Of the solid in the domain; an area in 2D.
  Vec3 centroid{};
  Mat3 inertia{};              ///< About the centroid, for a unit of mass.
  Vec3 extent{};               ///< Of its walls in the domain, along each axis.
  Vec3 shadow{};               ///< The area that it covers, seen along each axis; a length in 2D.
  double reach = 0;            ///< From its origin to its farthest wall.
  double thinnest = infinity;  ///< Of the parts that are thickened,
  double thickening = 0;       ///< and the volume that they gain.
  std::vector<Vec3> outline;   ///< Points of its walls, about a cell apart, if it moves.
};

/// The inertia of a unit of mass at the end of an arm.
Mat3 point_inertia(Vec3 const& arm);

/// Adds up a body's size, cell by cell and then tile by tile.
class Ruler {
 public:
  Ruler(double spacing, int dimensions) : spacing_(spacing), dimensions_(dimensions) {}

  /// Cell I has this share of solid, and `thickened` with what thin parts gain.
  void add_cell(Index<3> const& I, Vec3 const& arm, double solid, double thickened);
  void add_wall(Wall const& wall, bool outline);
  void add_thin_part(double thickness) { size_.thinnest = min(size_.thinnest, thickness); }
  void add(Ruler const& other);

  BodySize size() const;

 private:
  /// The most solid in each column of cells through a square of tiles.
  using Shade = std::array<float, tile_cells<2>>;

  double spacing_;
  int dimensions_;
  BodySize size_;  ///< With plain sums over cells for its integrals.
  Box walls_;
  Box cells_;
  std::map<std::array<int, 3>, Shade> shades_;  ///< By the axis, and the tile's other indices.
};

}  // namespace nuphar::detail
