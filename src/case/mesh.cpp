#include "case/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nuphar::detail {
namespace {

/// A mesh may be at most this many times the domain's size, since its distance is sampled all over.
constexpr double most_domains = 4;

/// Fixed ground is sampled only near the domain, so it may be larger. The limit still catches a
/// file in millimetres.
constexpr double most_domains_of_ground = 500;

/// Finds how the domain lies in a mesh's coordinates. A map is approximated by a linear one.
MeshSite site_of(Grid<3> const& grid, ShapeUse const& use) {
  auto const to_mesh = [&](Vec3 x) {
    for (Placement const& step : use.placements) {
      x = step.map ? (*step.map)(x, 0) : multiply(step.axes, x - step.origin);
    }
    return x;
  };
  MeshSite site{converted<double>(grid.size), grid.periodic};
  for (int j = 0; j < 3; ++j) {
    Vec3 const half = grid.extent()[j] / 2 * identity3[j];
    site.steps[j] = (to_mesh(grid.middle() + half) - to_mesh(grid.middle() - half)) / site.cells[j];
  }
  site.corner = to_mesh(grid.middle()) - dot(site.cells / 2, site.steps);
  site.fixed = use.fixed;
  site.slides = use.slides;
  for (Placement const& step : use.placements) {
    if (!step.map) continue;
    site.fixed = false;
    for (int j = 0; j < 3; ++j) site.slides[j] = site.slides[j] || (*step.map)[j].uses(Op::t);
  }
  site.holds_fluid = use.holds_fluid;
  return site;
}

/// Refuses a mesh whose size suggests that it is in other units than the case.
void require_scale(Entry const& file, double size, double cell, double domain, double most) {
  if (size >= cell && size <= most * domain) return;
  bool const small = size < cell;
  file.fail(fmt::format(
      "{} is {:.4g} across, which is {}. If it is in other units than the case, set scale, as in "
      "scale = {}.",
      file.text(), size,
      small ? "less than a cell" : fmt::format("{:.3g} times the domain", size / domain),
      small ? "1000 for metres to millimetres" : "0.001 for millimetres to metres"));
}

}  // namespace

void read_mesh_shape(Entry const& table, Grid<3> const& grid, ShapeUse const& use,
                     CaseInputs& inputs, Shape& shape) {
  Entry const file = table.at("file", "file = \"hull.stl\"");
  auto const shell = table.find("thickness");
  double const thickness = shell ? shell->not_negative() : 0;
  MeshSite site = site_of(grid, use);
  site.caps_ends = site.holds_fluid && inputs.has_ports();
  auto const solid = table.find("solid");
  if (solid) site.solid = solid->choice(solid_names);
  if (solid && thickness > 0 && site.solid != no_side) {
    solid->fail(
        "a mesh with a thickness is a shell, and is not filled. Remove one of the two keys.");
  }
  PlacedMesh const mesh =
      inputs.mesh(file, table.positive_or("scale", 1), thickness, site, solid.value_or(file));
  require_scale(file, mesh.size, use.cells[0] / use.refinement,
                std::ranges::max(grid.size.values) * use.cells[0],
                mesh.is_ground && site.fixed ? most_domains_of_ground : most_domains);
  for (double const spacing : use.cells.values) mesh.shape->expect(spacing);
  shape.primitive.kind = Primitive::Kind::mesh;
  shape.mesh = mesh.shape;
  for (int j = 0; j < 3; ++j) {
    if (auto const middle = mesh.middle[j]) {
      shape.extended_about[j] = grid.origin[j] + *middle * grid.spacing - use.origin[j];
    }
  }
}

}  // namespace nuphar::detail
