#include "shape/rims.hpp"

#include <set>

namespace nuphar::detail {

std::vector<Rim> rims_of(std::span<Triangle const> triangles) {
  // Two triangles that share an edge run through it in opposite directions, and so it cancels.
  std::multiset<std::pair<int, int>> edges;
  for (Triangle const& triangle : triangles) {
    for (int k = 0; k < 3; ++k) {
      auto const [from, to] = std::pair{triangle[k], triangle[(k + 1) % 3]};
      if (auto const reverse = edges.find({to, from}); reverse != edges.end()) {
        edges.erase(reverse);
      } else {
        edges.emplace(from, to);
      }
    }
  }
  // As many of the remaining edges leave a vertex as reach it, so a walk returns to its start.
  std::vector<Rim> rims;
  while (!edges.empty()) {
    Rim& rim = rims.emplace_back();
    int vertex = edges.begin()->first;
    do {
      rim.push_back(vertex);
      vertex = edges.extract(edges.lower_bound({vertex, 0})).value().second;
    } while (vertex != rim.front());
  }
  return rims;
}

Vec3 enclosed_area(Mesh const& mesh, Rim const& rim) {
  Vec3 area{};
  for (std::size_t n = 1; n + 1 < rim.size(); ++n) {
    area += area_vector(mesh.corners({rim[0], rim[n], rim[n + 1]}));
  }
  return area;
}

int turns_around(Mesh const& mesh, Rim const& rim, Vec3 const& x, int axis) {
  int const up = (axis + 2) % 3;
  int turns = 0;
  Vec3 from = mesh.vertices[rim.back()] - x;
  for (int const vertex : rim) {
    Vec3 const to = mesh.vertices[vertex] - x;
    int const rise = int{to[up] > 0} - int{from[up] > 0};
    if (rise != 0 && rise * cross(from, to)[axis] > 0) turns += rise;
    from = to;
  }
  return turns;
}

Rim extrude(Mesh& mesh, Rim const& rim, std::function<Vec3(Vec3)> const& moved,
            std::function<bool(Vec3 const&, Vec3 const&)> const& extends) {
  auto const first_copy = static_cast<int>(mesh.vertices.size());
  auto const count = static_cast<int>(rim.size());
  for (int const vertex : rim) mesh.vertices.push_back(moved(mesh.vertices[vertex]));
  Rim outer;
  auto const append = [&](int vertex) {
    if (outer.empty() || outer.back() != vertex) outer.push_back(vertex);
  };
  for (int n = 0; n < count; ++n) {
    int const a = rim[n];
    int const b = rim[(n + 1) % count];
    if (extends && !extends(mesh.vertices[a], mesh.vertices[b])) {
      append(a);
      append(b);
      continue;
    }
    int const moved_a = first_copy + n;
    int const moved_b = first_copy + (n + 1) % count;
    mesh.triangles.push_back({b, a, moved_a});
    mesh.triangles.push_back({b, moved_a, moved_b});
    append(moved_a);
    append(moved_b);
  }
  if (outer.back() == outer.front()) outer.pop_back();
  return outer;
}

void cap(Mesh& mesh, Rim rim) {
  // Each pass cuts off every second vertex. Unlike a fan, that makes few large triangles, which
  // would slow the search for the nearest one.
  while (rim.size() > 2) {
    Rim rest;
    for (std::size_t n = 0; n < rim.size(); n += 2) {
      rest.push_back(rim[n]);
      if (n + 1 < rim.size())
        mesh.triangles.push_back({rim[(n + 2) % rim.size()], rim[n + 1], rim[n]});
    }
    rim = std::move(rest);
  }
}

}  // namespace nuphar::detail
