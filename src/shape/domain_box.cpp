#include "shape/domain_box.hpp"

#include <algorithm>
#include <array>

namespace nuphar::detail {

bool DomainBox::reaches(Vec3 const& x, int side) const {
  int const j = side / 2;
  return has_sides[j] && (side % 2 == 0 ? x[j] : size[j] - x[j]) <= slack(j);
}

bool DomainBox::share_a_side(Vec3 const& a, Vec3 const& b, int other_than_axis) const {
  for (int side = 0; side < 6; ++side) {
    if (side / 2 != other_than_axis && reaches(a, side) && reaches(b, side)) return true;
  }
  return false;
}

std::optional<int> DomainBox::side_under(Mesh const& mesh, Rim const& rim) const {
  for (int side = 0; side < 6; ++side) {
    if (std::ranges::all_of(rim, [&](int v) { return reaches(mesh.vertices[v], side); }))
      return side;
  }
  return {};
}

std::optional<int> DomainBox::side_to_close(Mesh const& mesh, Rim const& rim) const {
  if (auto const side = side_under(mesh, rim)) return side;
  std::array<double, 6> contact{};   // The length of the rim that lies on or beyond each side.
  std::array<bool, 6> obstructed{};  // A strip from the rim towards that side would cut the domain.
  Vec3 a = mesh.vertices[rim.back()];
  for (int const vertex : rim) {
    Vec3 const& b = mesh.vertices[vertex];
    for (int side = 0; side < 6; ++side) {
      bool const on_it = reaches(a, side) && reaches(b, side);
      if (on_it) contact[side] += norm(b - a);
      obstructed[side] = obstructed[side] || !(on_it || share_a_side(a, b, side / 2));
    }
    a = b;
  }
  for (int side = 0; side < 6; ++side) {
    bool const preferred = obstructed[side ^ 1] || contact[side] > 1.1 * contact[side ^ 1];
    if (!obstructed[side] && preferred) return side;
  }
  return {};
}

bool DomainBox::is_covered(Mesh const& mesh, std::vector<Rim> const& rims, int axis) const {
  constexpr int count = 24;
  for (int n = 0; n < count * count; ++n) {
    // The odd factors keep the samples off the seams between tidy tiles.
    Vec3 const x = vec<3>([&](auto j) {
      double const share = (j == (axis + 1) % 3 ? n % count : n / count) / (count - 1.0);
      return std::lerp(1.013 * slack(j), size[j] - 1.007 * slack(j), share);
    });
    auto const encloses = [&](Rim const& rim) { return turns_around(mesh, rim, x, axis) != 0; };
    if (std::ranges::none_of(rims, encloses)) return false;
  }
  return true;
}

Rim DomainBox::widen(Mesh& mesh, Rim const& rim, int axis) const {
  auto const outward = [&](Vec3 const& x) {
    return vec<3>([&](auto j) {
      if (j != axis && reaches(x, 2 * j)) return min(x[j], -overhang);
      return j != axis && reaches(x, 2 * j + 1) ? max(x[j], size[j] + overhang) : x[j];
    });
  };
  return extrude(mesh, rim, outward,
                 [&](Vec3 const& a, Vec3 const& b) { return share_a_side(a, b, axis); });
}

void DomainBox::close_towards(Mesh& mesh, Rim const& rim, int side, double depth) const {
  int const axis = side / 2;
  Box all{{}, size};
  for (int const vertex : rim) all.add(mesh.vertices[vertex]);
  double const level = side % 2 == 0 ? all.low[axis] - depth : all.high[axis] + depth;
  cap(mesh, extrude(mesh, rim, [&](Vec3 x) {
        x[axis] = level;
        return x;
      }));
}

}  // namespace nuphar::detail
