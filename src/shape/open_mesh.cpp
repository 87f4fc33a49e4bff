#include "shape/open_mesh.hpp"

#include <algorithm>

#include "nuphar/core/error.hpp"
#include "shape/domain_box.hpp"

namespace nuphar::detail {
namespace {

/// A shell is flat if it stays within this share of its size of a plane.
constexpr double flatness = 1e-4;

/// A fixed mesh counts up to this many cells beyond the domain. Its samples reach five cells
/// farther.
constexpr double sampled_margin = 3;

using Triangles = std::span<Triangle const>;

Triangles triangles_of(Mesh const& mesh, Mesh::Shell const& shell) {
  return Triangles(mesh.triangles).subspan(shell.begin, shell.end - shell.begin);
}

Box box_of(Mesh const& mesh, Triangles triangles) {
  Box box;
  for (Triangle const& triangle : triangles) {
    for (int const vertex : triangle.values) box.add(mesh.vertices[vertex]);
  }
  return box;
}

Triangle reversed(Triangle const& t) { return {t[0], t[2], t[1]}; }

bool is_flat(Mesh const& mesh, Triangles triangles) {
  Vec3 area{};
  for (Triangle const& triangle : triangles) area += area_vector(mesh.corners(triangle));
  Vec3 const origin = mesh.vertices[triangles[0][0]];
  double const limit = flatness * norm(box_of(mesh, triangles).extent()) * norm(area);
  return std::ranges::all_of(triangles, [&](Triangle const& triangle) {
    return max<3>([&](auto k) { return abs(dot(mesh.vertices[triangle[k]] - origin, area)); }) <
           limit;
  });
}

/// An open shell, seen from the side of the domain towards which it may be filled.
struct Sheet {
  int shell = 0;
  bool flipped = false;    ///< Its triangles face that side, and so must be turned over.
  std::vector<Rim> outer;  ///< These and the holes run as they do once it is turned over.
  std::vector<Rim> holes;
};

/// Does the work of `close_open_mesh`, on a mesh whose coordinates are those of a DomainBox.
class MeshCloser {
 public:
  MeshCloser(Mesh mesh, DomainBox const& domain, MeshSite const& site)
      : rest_(std::move(mesh)), domain_(domain), site_(site) {}

  /// Returns whether anything was changed.
  bool close() {
    if (site_.solid == no_side) {
      keep_thin();
      return true;
    }
    int const side = site_.solid.value_or(floor_side);
    std::vector<Sheet> const sheets = site_.solid ? sheets_facing(side) : ground();
    if (site_.solid && sheets.empty()) {
      throw Error(Error::Kind::bad_input,
                  "the mesh has no open sheet that faces this side, so there is nothing to fill. "
                  "Name the side that lies under the sheet, or remove the key.");
    }
    if (!sheets.empty()) fill(sheets, side);
    close_ends();
    return closing.solid != no_side || closing.ends > 0 || (site_.caps_ends && !open_ends.empty());
  }

  /// Returns the ground and the rest as one mesh.
  Mesh joined() {
    Mesh mesh = std::move(ground_);
    auto const first = static_cast<int>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), rest_.vertices.begin(), rest_.vertices.end());
    for (Triangle const& t : rest_.triangles) mesh.triangles.push_back(t + filled<3>(first));
    mesh.sheets = rest_.sheets;
    return mesh;
  }

  MeshClosing closing;
  std::vector<OpenEnd> open_ends;
  Vec<bool, 3> extended{};  ///< The axes along which the mesh was extended beyond the domain.

 private:
  std::vector<Sheet> sheets_facing(int side) const {
    std::vector<Sheet> sheets;
    for (int n = 0; n < std::ssize(rest_.shells); ++n) {
      if (!rest_.shells[n].open) continue;
      Triangles const triangles = triangles_of(rest_, rest_.shells[n]);
      std::vector<Rim> rims = rims_of(triangles);
      auto const area_of = [&](Rim const& rim) {
        return (1 - 2 * (side % 2)) * enclosed_area(rest_, rim)[side / 2];
      };
      double net = 0;
      double gross = 1e-4 * square(norm(box_of(rest_, triangles).extent()));
      for (Rim const& rim : rims) {
        net += area_of(rim);
        gross += abs(area_of(rim));
      }
      // The two ends of a pipe cancel, and a sheet that is seen edge on covers nothing.
      if (abs(net) < 0.05 * gross) continue;
      Sheet& sheet = sheets.emplace_back(Sheet{n, net < 0});
      for (Rim& rim : rims) {
        if (sheet.flipped) std::ranges::reverse(rim);
        (area_of(rim) > 0 ? sheet.outer : sheet.holes).push_back(rim);
      }
    }
    return sheets;
  }

  /// Returns the sheets that count as ground without the key `solid`.
  std::vector<Sheet> ground() const {
    std::vector<Sheet> whole;
    std::vector<Sheet> tiles;
    std::vector<Rim> tile_rims;
    bool curved_tile = false;
    for (Sheet const& sheet : sheets_facing(floor_side)) {
      auto const is_an_end = [&](Rim const& rim) {
        return domain_.side_to_close(rest_, rim).has_value();
      };
      if (site_.holds_fluid && std::ranges::all_of(sheet.outer, is_an_end)) continue;
      bool const curved = !is_flat(rest_, triangles_of(rest_, rest_.shells[sheet.shell]));
      if (domain_.is_covered(rest_, sheet.outer, floor_side / 2)) {
        if (curved) whole.push_back(sheet);
        continue;
      }
      tiles.push_back(sheet);
      tile_rims.insert(tile_rims.end(), sheet.outer.begin(), sheet.outer.end());
      curved_tile = curved_tile || curved;
    }
    // Terrain may come in tiles that share no vertices, and cover the floor only together.
    bool const tiled =
        whole.empty() && curved_tile && domain_.is_covered(rest_, tile_rims, floor_side / 2);
    return tiled ? tiles : whole;
  }

  /// Moves some sheets to `ground_`, and closes each around the solid between it and a side.
  void fill(std::vector<Sheet> const& sheets, int side) {
    int const axis = side / 2;
    // Ground that moves gets a deeper base, so that the base stays out of the domain.
    double const depth = DomainBox::overhang + (site_.fixed ? 0 : domain_.size[axis]);
    std::vector<int> listings(rest_.shells.size(), 1);
    ground_.vertices = rest_.vertices;
    for (Sheet const& sheet : sheets) {
      listings[sheet.shell] = 0;
      for (Triangle const& t : triangles_of(rest_, rest_.shells[sheet.shell])) {
        ground_.triangles.push_back(sheet.flipped ? reversed(t) : t);
      }
      for (Rim const& rim : sheet.holes) cap(ground_, rim);
      for (Rim const& rim : sheet.outer) {
        domain_.close_towards(ground_, domain_.widen(ground_, rim, axis), side, depth);
      }
    }
    closing.solid = side;
    extended = domain_.has_sides;
    extended[axis] = true;
    relist(listings);
  }

  void keep_thin() {
    std::vector<int> listings;
    listings.reserve(rest_.shells.size());
    for (Mesh::Shell const& shell : rest_.shells) listings.push_back(shell.open ? 2 : 1);
    relist(listings);
  }

  /// Repairs the rest again, with each shell left out (0), kept (1), or also listed in reverse (2),
  /// which makes it a thin sheet. What stays is thus oriented without regard to what has gone.
  void relist(std::vector<int> const& listings) {
    Mesh mesh{rest_.vertices};
    for (std::size_t n = 0; n < listings.size(); ++n) {
      if (listings[n] == 0) continue;
      for (Triangle const& t : triangles_of(rest_, rest_.shells[n])) {
        mesh.triangles.push_back(t);
        if (listings[n] == 2 || rest_.is_sheet(rest_.shells[n].begin))
          mesh.triangles.push_back(reversed(t));
      }
    }
    if (!mesh.triangles.empty()) repair(mesh);
    rest_ = std::move(mesh);
  }

  void close_ends() {
    std::vector<Triangle> curved;
    for (Mesh::Shell const& shell : rest_.shells) {
      if (rest_.is_sheet(shell.begin)) continue;
      Triangles const triangles = triangles_of(rest_, shell);
      if (!shell.open || !is_flat(rest_, triangles)) {
        curved.insert(curved.end(), triangles.begin(), triangles.end());
      } else {
        for (Rim const& rim : rims_of(triangles)) closing.holes += std::ssize(rim);
      }
    }
    auto const count = std::ssize(rest_.triangles);
    for (Rim const& rim : rims_of(curved)) {
      if (site_.holds_fluid) open_ends.push_back(end_at(rim));
      if (close_end(rim)) {
        ++closing.ends;
      } else if (site_.caps_ends) {
        cap(rest_, rim);
      } else {
        closing.holes += std::ssize(rim);
      }
    }
    // The thin sheets must remain the last triangles.
    auto const added = rest_.triangles.begin() + count;
    std::rotate(added - static_cast<std::ptrdiff_t>(rest_.sheets), added, rest_.triangles.end());
  }

  /// The end of a pipe that runs on through a side is taken where it crosses that side.
  OpenEnd end_at(Rim const& rim) const {
    Vec3 const area = enclosed_area(rest_, rim);
    OpenEnd end{{}, area / max(norm(area), 1e-300), sqrt(norm(area) / pi), 0};
    for (std::size_t n = 1; n + 1 < rim.size(); ++n) {
      auto const corners = rest_.corners({rim[0], rim[n], rim[n + 1]});
      end.centre += dot(area_vector(corners), end.normal) / max(norm(area), 1e-300) / 3 *
                    (corners[0] + corners[1] + corners[2]);
    }
    for (int const vertex : rim)
      end.reach = max(end.reach, norm(rest_.vertices[vertex] - end.centre));
    if (auto const side = domain_.side_under(rest_, rim)) {
      end.centre[*side / 2] = *side % 2 == 0 ? 0 : domain_.size[*side / 2];
      end.normal = (1.0 - 2 * (*side % 2)) * identity3[*side / 2];
    }
    return end;
  }

  /// Returns whether the rim lay on or beyond the sides, and is now closed.
  bool close_end(Rim const& rim) {
    bool const is_mouth = domain_.side_under(rest_, rim).has_value();
    auto const side = domain_.side_to_close(rest_, rim);
    // A rim along several sides may be that of a thin wall across the domain, unless it holds
    // fluid.
    if (!side || !(is_mouth || site_.holds_fluid)) return false;
    if (is_mouth ? site_.slides[*side / 2] : site_.slides != Vec<bool, 3>{}) {
      // An extension could be carried into the domain, so the end counts as a flat one.
      if (is_mouth) cap(rest_, rim);
      return is_mouth;
    }
    domain_.close_towards(rest_, is_mouth ? rim : domain_.widen(rest_, rim, *side / 2), *side);
    for (int j = 0; j < 3; ++j) {
      extended[j] = extended[j] || j == *side / 2 || (!is_mouth && domain_.has_sides[j]);
    }
    return true;
  }

  Mesh rest_;  ///< All that is not ground.
  Mesh ground_;
  DomainBox domain_;
  MeshSite const& site_;
};

}  // namespace

std::optional<ClosedMesh> close_open_mesh(Mesh const& mesh, MeshSite const& site,
                                          std::vector<OpenEnd>& open_ends) {
  Mat3 const to_cells = solve(site.steps, identity3);
  Mesh placed = mesh;
  for (Vec3& x : placed.vertices) x = dot(x - site.corner, to_cells);
  Box const box = box_of(placed, placed.triangles);
  if (!(norm(box.extent()) < infinity)) return {};

  // On a periodic axis, any whole period of the mesh can stand for the domain.
  DomainBox domain{site.cells};
  Vec3 shift{};
  for (int j = 0; j < 3; ++j) {
    double const spare = box.extent()[j] - site.cells[j];
    domain.has_sides[j] = !site.periodic[j] || spare >= -domain.slack(j);
    if (!site.periodic[j] || !domain.has_sides[j]) continue;
    shift[j] = spare > 0 ? clamp(0.0, box.low[j], box.low[j] + spare) : box.low[j] + spare / 2;
  }
  for (Vec3& x : placed.vertices) x -= shift;

  MeshCloser closer(std::move(placed), domain, site);
  bool const changed = closer.close();
  open_ends = closer.open_ends;
  for (OpenEnd& end : open_ends) end.centre += shift;
  if (!changed) return {};
  ClosedMesh closed{closer.joined(), closer.closing};
  Box seen = box_of(closed.mesh, closed.mesh.triangles);
  for (int j = 0; j < 3; ++j) {
    if (closer.extended[j]) closed.middle[j] = shift[j] + site.cells[j] / 2;
    if (!site.fixed || (site.periodic[j] && !closer.extended[j])) continue;
    for (double* end : {&seen.low[j], &seen.high[j]}) {
      *end = clamp(*end, -sampled_margin, site.cells[j] + sampled_margin);
    }
  }
  Vec3 const corner = site.corner + dot(shift, site.steps);
  for (Vec3& x : closed.mesh.vertices) x = corner + dot(x, site.steps);
  closed.box = seen.placed(site.steps, corner);
  return closed;
}

}  // namespace nuphar::detail
