#pragma once

#include <functional>

#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// A bounding-volume tree over a mesh, which must outlive it.
class TriangleTree {
 public:
  struct Hit {
    double distance = infinity;
    Vec3 point{};
    int triangle = -1;
  };

  explicit TriangleTree(Mesh const& mesh);

  /// Returns the point of one triangle that is nearest to x.
  Hit nearest_on(int triangle, Vec3 const& x) const;

  /// Returns the point of the mesh that is nearest to x, or `best` if none is nearer than that. If
  /// `accept` is given, only the points that it accepts count. Beyond the distance `exact`, the
  /// result may be a few percent farther than the nearest point.
  Hit nearest(Vec3 const& x, Hit best, double exact,
              std::function<bool(Hit const&)> const& accept = {}) const;

  /// Returns the winding number, which is the solid angle of the mesh over 4 pi. It is 1 inside a
  /// shell, 0 outside, and in between near a hole. Far branches count as dipoles (Barill and
  /// others, ACM Trans. Graph. 37, 2018).
  double winding(Vec3 const& x) const;

 private:
  struct Node {
    Box box;
    Vec3 centre{};  ///< The centroid of its triangles' area.
    Vec3 dipole{};  ///< The sum of its area vectors.
    double area = 0;
    double radius = 0;
    int begin = 0;  ///< Its triangles are those from here up to `end` in `order_`.
    int end = 0;
    int second = 0;  ///< Its second child, or zero in a leaf. Its first child is the next node.
  };

  struct Item {
    Vec<float, 3> centre;
    int triangle;
  };

  void build(std::vector<Item>& items, int begin, int end);
  bool encloses(int triangle) const { return !mesh_.is_sheet(triangle); }

  Mesh const& mesh_;
  std::vector<Node> nodes_;
  std::vector<int> order_;
};

}  // namespace nuphar::detail
