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

  /// The nearest point of one triangle.
  Hit nearest_on(int triangle, Vec3 const& x) const;

  /// The nearest point that beats `best` and that `accept` takes, if given. Beyond the distance
  /// `exact`, one that is a few percent farther will do.
  Hit nearest(Vec3 const& x, Hit best, double exact,
              std::function<bool(Hit const&)> const& accept = {}) const;

  /// The solid angle of the mesh, in whole spheres: 1 inside a shell and 0 outside, and in between
  /// near a hole. Far branches count as dipoles (Barill and others, ACM Trans. Graph. 37, 2018).
  double winding(Vec3 const& x) const;

 private:
  struct Node {
    Box box;
    Vec3 centre{};  ///< Of its area.
    Vec3 dipole{};  ///< The sum of its area vectors.
    double area = 0;
    double radius = 0;
    int begin = 0;  ///< Its triangles in `order_`.
    int end = 0;
    int second = 0;  ///< Its first child follows it. A leaf has zero here.
  };

  struct Item {
    Vec<float, 3> centre;
    int triangle;
  };

  void build(std::vector<Item>& items, int begin, int end);
  bool encloses(int triangle) const {
    return static_cast<std::size_t>(triangle) + mesh_.sheets < mesh_.triangles.size();
  }

  Mesh const& mesh_;
  std::vector<Node> nodes_;
  std::vector<int> order_;
};

}  // namespace nuphar::detail
