#include "shape/triangle_tree.hpp"

#include <algorithm>
#include <array>

namespace nuphar::detail {
namespace {

constexpr int leaf_size = 6;

/// A branch counts as a dipole at distances of more than this many times its radius.
constexpr double far_radii = 2.5;

Vec3 centroid(Vec<Vec3, 3> const& corners) { return (corners[0] + corners[1] + corners[2]) / 3; }

/// Returns the solid angle of a triangle as seen from x, by Van Oosterom and Strackee's formula.
double solid_angle(Vec<Vec3, 3> const& corners, Vec3 const& x) {
  auto const [a, b, c] = vec<3>([&](auto k) { return corners[k] - x; }).values;
  return 2 * atan2(dot(a, cross(b, c)), norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) +
                                            dot(b, c) * norm(a) + dot(c, a) * norm(b));
}

}  // namespace

TriangleTree::TriangleTree(Mesh const& mesh) : mesh_(mesh) {
  std::vector<Item> items;
  for (int n = 0; n < std::ssize(mesh.triangles); ++n) {
    auto const corners = mesh.corners(mesh.triangles[n]);
    if (norm(area_vector(corners)) == 0) continue;
    items.push_back({converted<float>(centroid(corners) - mesh.vertices[0]), n});
  }
  build(items, 0, static_cast<int>(items.size()));
  for (Item const& item : items) order_.push_back(item.triangle);
}

void TriangleTree::build(std::vector<Item>& items, int begin, int end) {
  std::size_t const own = nodes_.size();
  Node node = nodes_.emplace_back(Node{.begin = begin, .end = end});
  auto const absorb = [&](Node const& part) {
    node.box.add(part.box);
    node.dipole += part.dipole;
    node.area += part.area;
    node.centre += part.area / node.area * (part.centre - node.centre);
  };
  if (end - begin <= leaf_size) {
    for (int n = begin; n < end; ++n) {
      auto const corners = mesh_.corners(mesh_.triangles[items[n].triangle]);
      Node part{.centre = centroid(corners), .area = norm(area_vector(corners))};
      if (encloses(items[n].triangle)) part.dipole = area_vector(corners);
      for (Vec3 const& x : corners.values) part.box.add(x);
      absorb(part);
    }
  } else {
    Box centres;
    for (int n = begin; n < end; ++n) centres.add(converted<double>(items[n].centre));
    Vec3 const extent = centres.extent();
    auto const axis = static_cast<int>(std::ranges::max_element(extent.values) - extent.values);
    int const middle = (begin + end) / 2;
    std::nth_element(items.begin() + begin, items.begin() + middle, items.begin() + end,
                     [&](Item const& a, Item const& b) { return a.centre[axis] < b.centre[axis]; });
    build(items, begin, middle);
    node.second = static_cast<int>(nodes_.size());
    build(items, middle, end);
    absorb(nodes_[own + 1]);
    absorb(nodes_[node.second]);
  }
  node.radius = norm(vec<3>([&](auto j) {
    return max(node.box.high[j] - node.centre[j], node.centre[j] - node.box.low[j]);
  }));
  nodes_[own] = node;
}

TriangleTree::Hit TriangleTree::nearest_on(int triangle, Vec3 const& x) const {
  auto const corners = mesh_.corners(mesh_.triangles[triangle]);
  Vec3 const normal = area_vector(corners);
  // The nearest point is the projection of x onto the triangle's plane. If that falls outside some
  // of the edges, the nearest point lies on one of those edges.
  Vec3 gap = dot(x - corners[0], normal) / dot(normal, normal) * normal;
  double least = infinity;
  for (int k = 0; k < 3; ++k) {
    Vec3 const edge = corners[(k + 1) % 3] - corners[k];
    Vec3 const arm = x - corners[k];
    if (dot(cross(edge, arm), normal) > 0) continue;
    Vec3 const own = arm - clamp(dot(arm, edge) / dot(edge, edge), 0.0, 1.0) * edge;
    if (dot(own, own) < least) gap = own;
    least = dot(gap, gap);
  }
  return {norm(gap), x - gap, triangle};
}

TriangleTree::Hit TriangleTree::nearest(Vec3 const& x, Hit best, double exact,
                                        std::function<bool(Hit const&)> const& accept) const {
  auto const branch = [&](int n) { return std::pair{nodes_[n].box.gap_squared(x), n}; };
  std::array<std::pair<double, int>, 64> stack{branch(0)};
  for (int top = 1; top > 0;) {
    auto const [gap_squared, n] = stack[--top];
    if (gap_squared >= square(best.distance - 0.05 * clamp(best.distance - exact, 0.0, 1e300))) {
      continue;
    }
    Node const& node = nodes_[n];
    if (node.second > 0) {
      auto const [nearer, farther] = std::minmax({branch(n + 1), branch(node.second)});
      stack[top++] = farther;
      stack[top++] = nearer;
      continue;
    }
    for (int k = node.begin; k < node.end; ++k) {
      Hit const hit = nearest_on(order_[k], x);
      if (hit.distance < best.distance && (!accept || accept(hit))) best = hit;
    }
  }
  return best;
}

double TriangleTree::winding(Vec3 const& x) const {
  double angle = 0;
  std::array<int, 64> stack{0};
  for (int top = 1; top > 0;) {
    int const n = stack[--top];
    Node const& node = nodes_[n];
    Vec3 const arm = node.centre - x;
    if (dot(arm, arm) > square(far_radii * node.radius)) {
      angle += dot(arm, node.dipole) / (dot(arm, arm) * norm(arm));
    } else if (node.second > 0) {
      stack[top++] = node.second;
      stack[top++] = n + 1;
    } else {
      for (int k = node.begin; k < node.end; ++k) {
        if (encloses(order_[k])) angle += solid_angle(mesh_.corners(mesh_.triangles[order_[k]]), x);
      }
    }
  }
  return angle / (4 * pi);
}

}  // namespace nuphar::detail
