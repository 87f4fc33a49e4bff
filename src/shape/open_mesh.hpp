// Closes an open mesh beyond the sides of the domain. A sheet over the floor becomes solid ground,
// and a pipe whose open ends reach the sides runs on through them.
#pragma once

#include <array>
#include <optional>

#include "nuphar/grid/grid.hpp"
#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// The sides of the domain are numbered 2 * axis, plus 1 for the upper one.
inline constexpr int floor_side = 4;

/// This stands in place of a side for sheets that are to stay thin.
inline constexpr int no_side = 6;

/// How a mesh lies in the domain at the start, and what the case says about its open sheets.
struct MeshSite {
  Vec3 cells{};  ///< The domain's count of cells along each axis.
  Vec<bool, 3> periodic{};
  Vec3 corner{};  ///< The domain's lowest corner, in the mesh's coordinates.
  Mat3 steps{};   ///< A step of one cell along each axis of the domain, in the mesh's coordinates.
  bool fixed = true;         ///< The mesh lies only here: it has no motion, map or copies.
  bool holds_fluid = false;  ///< The fluid is inside the shape, as in a pipe.
  Vec<bool, 3> slides{};     ///< Its motion or its copies may carry it along each axis.
  std::optional<int> solid;  ///< The side that the key `solid` names.
  bool caps_ends = false;    ///< Whether open ends within the domain get flat lids, for ports.
};

/// An open end of a mesh that holds fluid.
struct OpenEnd {
  Vec3 centre;
  Vec3 normal;    ///< It points into the fluid.
  double radius;  ///< That of a circle of the same area.
  double reach;   ///< The largest distance from the centre to the rim.

  /// Converts an end from the cells of a grid to its coordinates.
  OpenEnd in(Grid<3> const& grid) const {
    return {grid.origin + grid.spacing * centre, normal, grid.spacing * radius,
            grid.spacing * reach};
  }
};

/// What was made of a mesh's open edges.
struct MeshClosing {
  int solid = no_side;     ///< The side towards which sheets were filled.
  int ends = 0;            ///< The number of rims that were closed on or beyond a side.
  std::int64_t holes = 0;  ///< The number of open edges that remain.

  bool operator==(MeshClosing const&) const = default;
};

struct ClosedMesh {
  Mesh mesh;
  MeshClosing closing;
  Box box;  ///< Around the part of the mesh that the grid can see.
  /// For each axis along which the mesh was extended beyond the domain, the middle of the part
  /// that counts, in cells from the domain's lowest corner. On a periodic axis that part is one
  /// period long, and the rest must not wrap around into it.
  std::array<std::optional<double>, 3> middle;
};

/// Returns the mesh with its ground filled and its ends closed, or nothing if it has neither. It
/// lists the ends that could be ports in `open_ends`, in either case. They are in cells, from the
/// domain's lowest corner. The mesh must be repaired. Throws an Error if `site.solid` names a side
/// that no sheet faces.
std::optional<ClosedMesh> close_open_mesh(Mesh const& mesh, MeshSite const& site,
                                          std::vector<OpenEnd>& open_ends);

}  // namespace nuphar::detail
