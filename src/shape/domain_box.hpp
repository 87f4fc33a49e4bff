// The domain as an open mesh meets it: which rims reach its sides, and how they are closed there.
#pragma once

#include <optional>

#include "shape/rims.hpp"

namespace nuphar::detail {

/// Lengths are in cells, and the domain runs from 0 to `size` along each axis. Its sides are
/// numbered 2 * axis, plus 1 for the upper one.
struct DomainBox {
  /// Rims are extended to this distance beyond the sides, where no wall affects the flow.
  static constexpr double overhang = 24;

  Vec3 size{};
  /// This is false for a periodic axis that the mesh does not span, and so may wrap around.
  Vec<bool, 3> has_sides{};

  /// Returns how far inside a side a point may lie and still count as on it.
  double slack(int axis) const { return min(0.5, size[axis] / 4); }

  bool reaches(Vec3 const& x, int side) const;

  /// Returns a side that the whole rim lies on or beyond, as the mouth of a pipe does.
  std::optional<int> side_under(Mesh const& mesh, Rim const& rim) const;

  /// Returns a side towards which a rim can be closed outside the domain. The rim may run along
  /// several sides, as that of half a pipe does. There is none if the rim enters the domain, or if
  /// it runs all around the domain and lies no more on one end of it than on the other.
  std::optional<int> side_to_close(Mesh const& mesh, Rim const& rim) const;

  /// Returns whether every point of the domain lies within one of the rims, seen along an axis.
  bool is_covered(Mesh const& mesh, std::vector<Rim> const& rims, int axis) const;

  /// Extends the edges that lie on the sides of the other two axes outward, level with themselves,
  /// and returns the new rim.
  Rim widen(Mesh& mesh, Rim const& rim, int axis) const;

  /// Extends a rim straight towards a side, to `depth` beyond it, and closes it there.
  void close_towards(Mesh& mesh, Rim const& rim, int side, double depth = overhang) const;

 private:
  bool share_a_side(Vec3 const& a, Vec3 const& b, int other_than_axis) const;
};

}  // namespace nuphar::detail
