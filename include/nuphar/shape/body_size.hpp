// A body's volume, inertia and extent, as measured on the grid.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "nuphar/exec/tiles.hpp"
#include "nuphar/shape/wall.hpp"

namespace nuphar::detail {

/// The size of the part of one body that lies in the domain, before its thin parts are thickened.
/// Points are offsets from the body's origin, in the domain's axes.
struct BodySize {
  double volume = 0;  ///< In 2D this is an area.
  Vec3 centroid{};
  Mat3 inertia{};              ///< The inertia tensor about the centroid, per unit mass.
  Vec3 extent{};               ///< The distance that its walls span along each axis.
  Vec3 shadow{};               ///< Its projected area along each axis, or in 2D a length.
  double reach = 0;            ///< The distance from its origin to its farthest wall.
  double thinnest = infinity;  ///< The least thickness of the parts that are thickened.
  double thickening = 0;       ///< The volume that those parts gain.
  std::vector<Vec3> outline;   ///< If it moves, points on its walls about a cell apart.
  Box walls;                   ///< The bounding box of its walls.
  int level = 0;               ///< The finest level that holds all of it, on which it was measured.
};

/// How much of a patch the kernels' band takes.
struct BandSize {
  std::int64_t tiles = 0;
  double wall_cells = 0;  ///< The cells whose centres lie within a spacing of a wall.
};

/// Returns the inertia tensor of a unit mass at the offset `arm`.
Mat3 point_inertia(Vec3 const& arm);

/// Sums the integrals that give a body's size. Each tile is summed cell by cell, and the tiles'
/// sums are then added together.
class BodyIntegrals {
 public:
  BodyIntegrals(double spacing, int dimensions) : spacing_(spacing), dimensions_(dimensions) {}

  /// Adds cell I, whose solid fraction is `solid` before thin parts are thickened and `thickened`
  /// afterwards.
  void add_cell(Index<3> const& I, Vec3 const& arm, double solid, double thickened);
  void add_wall(Wall const& wall, bool outline);
  void add_thin_part(double thickness) { sums_.thinnest = min(sums_.thinnest, thickness); }
  void add(BodyIntegrals const& other);

  /// Replaces the integrals of each body by their sums over all ranks.
  static void join_ranks(std::vector<BodyIntegrals>& bodies);

  BodySize size() const;

 private:
  /// Sums and extremes over cells.
  struct Sums {
    double solid = 0;
    Vec3 first_moment{};
    Mat3 inertia{};
    double thickening = 0;
    double reach = 0;
    double thinnest = infinity;
    Box walls;
    Box cells;

    void add(Sums const& other);
    bool is_empty() const { return solid == 0 && thinnest == infinity && walls.is_empty(); }
  };

  /// The axis of the columns of cells through a tile, and the tile's indices along the other two.
  using Columns = std::array<int, 3>;
  /// The largest solid fraction in each of those columns.
  using Projection = std::array<float, tile_cells<2>>;

  void add(Columns const& columns, Projection const& projection);

  double spacing_;
  int dimensions_;
  Sums sums_;
  std::vector<Vec3> outline_;
  std::map<Columns, Projection> projections_;
};

}  // namespace nuphar::detail
