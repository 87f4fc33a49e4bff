#include "meshes.hpp"

#include <fmt/format.h>

namespace nuphar::detail {

Mesh ball_mesh(double radius, int rings, Vec3 const& centre) {
  Mesh mesh;
  int const sides = 2 * rings;
  for (int n = 0; n < (rings + 1) * sides; ++n) {
    int const ring = n / sides;
    double const down = pi * ring / rings;
    double const around = pi * (n % sides) / rings;
    mesh.vertices.push_back({sin(down) * cos(around), sin(down) * sin(around), cos(down)});
    int const next = ring * sides + (n + 1) % sides;
    if (ring < rings - 1) mesh.triangles.push_back({n, n + sides, next + sides});
    if (ring > 0 && ring < rings) mesh.triangles.push_back({n, next + sides, next});
  }
  double volume = 0;
  for (Triangle const& t : mesh.triangles)
    volume += dot(mesh.vertices[t[0]], area_vector(mesh.corners(t))) / 3;
  for (Vec3& x : mesh.vertices) x = centre + radius * std::cbrt(4 * pi / 3 / volume) * x;
  return mesh;
}

Mesh box_mesh(Vec3 const& low, Vec3 const& high) {
  Mesh mesh;
  for (int n = 0; n < 8; ++n)
    mesh.vertices.push_back(vec<3>([&](auto j) { return (n >> j & 1) != 0 ? high[j] : low[j]; }));
  for (int j = 0; j < 3; ++j) {
    int const a = 1 << j;
    int const b = 1 << (j + 1) % 3;
    int const c = 1 << (j + 2) % 3;
    add_polygon(mesh, {0, c, b + c, b});
    add_polygon(mesh, {a, a + b, a + b + c, a + c});
  }
  return mesh;
}

Mesh operator+(Mesh a, Mesh const& b) {
  for (Triangle const& t : b.triangles)
    a.triangles.push_back(t + filled<3>(static_cast<int>(a.vertices.size())));
  a.vertices.insert(a.vertices.end(), b.vertices.begin(), b.vertices.end());
  return a;
}

Mesh flipped(Mesh mesh, int every) {
  for (std::size_t n = 0; n < mesh.triangles.size(); n += every)
    std::swap(mesh.triangles[n][0], mesh.triangles[n][1]);
  return mesh;
}

std::string binary_stl(Mesh const& mesh, std::string header) {
  header.resize(80);
  auto const add = [&](auto const& value) {
    header.append(reinterpret_cast<char const*>(&value), sizeof value);
  };
  add(static_cast<std::uint32_t>(mesh.triangles.size()));
  for (Triangle const& t : mesh.triangles) {
    add(Vec<float, 3>{});
    for (int const n : t.values) add(converted<float>(mesh.vertices[n]));
    add(std::uint16_t{0});
  }
  return header;
}

std::string ascii_stl(Mesh const& mesh) {
  std::string text = "solid part\n";
  for (Triangle const& t : mesh.triangles) {
    text += "facet normal 0 0 0\n outer loop\n";
    for (int const n : t.values)
      text += fmt::format("  vertex {:e}\n", fmt::join(mesh.vertices[n].values, " "));
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

std::string obj(Mesh const& mesh) {
  std::string text;
  for (Vec3 const& x : mesh.vertices) text += fmt::format("v {}\n", fmt::join(x.values, " "));
  for (Triangle const& t : mesh.triangles)
    text += fmt::format("f {} {} {}\n", t[0] + 1, t[1] + 1, t[2] + 1);
  return text;
}

}  // namespace nuphar::detail
