#include "nuphar/body/census.hpp"

#include <fmt/format.h>

#include <numeric>

#include "nuphar/body/wall_profile.hpp"
#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

Index<3> tile_of(Index<3> const& I) {
  return vec<3>([&](auto j) { return I[j] >> tile_shift; });
}

struct Bounds {
  Vec3 low = filled<3>(infinity);
  Vec3 high = filled<3>(-infinity);
  double reach = 0;

  double extent(int j) const { return high[j] - low[j]; }

  void add(Vec3 const& x) {
    reach = max(reach, norm(x));
    low = vec<3>([&](auto j) { return min(low[j], x[j]); });
    high = vec<3>([&](auto j) { return max(high[j], x[j]); });
  }
};

/// Adds up a body's size, cell by cell.
class Ruler {
 public:
  explicit Ruler(Grid<3> const& grid) : grid_(grid) {
    for (int j = 0; j < 3; ++j) shadows_[j].resize(plane(j).size());
  }

  void add(Index<3> const& I, Wall const& wall) {
    double const solid = 1 - openness(wall.distance / grid_.spacing);
    cells_ += solid;
    for (int j = 0; j < 3; ++j) {
      float& shade = shadows_[j][plane(j).rank(with(I, j, 0))];
      shade = max(shade, static_cast<float>(solid));
    }
    if (wall.distance < 0) cell_bounds_.add(grid_.centre(I));
    if (abs(wall.distance) < grid_.spacing)
      wall_bounds_.add(wall.arm - wall.distance * wall.normal);
  }

  BodySize size(int dimensions) const {
    BodySize size{.volume = cells_ * pow(grid_.spacing, dimensions), .reach = wall_bounds_.reach};
    for (int j = 0; j < dimensions; ++j) {
      // A formula that jumps from inside to outside has no walls to measure.
      size.extent[j] = max(
          size.reach > 0 ? wall_bounds_.extent(j) : cell_bounds_.extent(j) + grid_.spacing, 0.0);
      size.shadow[j] = std::accumulate(shadows_[j].begin(), shadows_[j].end(), 0.0) *
                       pow(grid_.spacing, dimensions - 1);
    }
    return size;
  }

 private:
  Region<3> plane(int j) const { return grid_.cells().along(j, 0, 1); }

  Grid<3> grid_;
  double cells_ = 0;
  Bounds wall_bounds_;
  Bounds cell_bounds_;
  std::array<std::vector<float>, 3> shadows_;
};

}  // namespace

struct Census::Shapes {
  Body const* bodies;
  double operator()(int body, Vec3 const& x) const { return bodies[body].custom_distance(x); }
};

Census::Census(Grid<3> const& grid, int dimensions, std::vector<Body> const& bodies, double t)
    : grid_(grid), dimensions_(dimensions), tiles_(tiles_below(grid.size)) {
  std::vector<Solid> solids;
  solids.reserve(bodies.size());
  for (Body const& body : bodies) solids.push_back(body.solid(grid, body.distance.program(), t));
  Scene<Shapes> const scene{grid, solids.data(), static_cast<int>(solids.size()), {bodies.data()}};
  for (int body = 0; body < scene.count; ++body) sizes_.push_back(count(scene, body));
}

BodySize Census::count(Scene<Shapes> const& scene, int body) {
  Ruler ruler(grid_);
  for (std::int64_t n = 0; n < tiles_.size(); ++n) {
    auto const [least, most] = scene.range(body, tiles_.cell(n), dimensions_).values;
    if (least >= band_margin * grid_.spacing) continue;
    Mask& mask = masks_[n];
    Region<3> const cells = cells_of(tiles_.cell(n), grid_.size);
    for (std::int64_t k = 0; k < cells.size(); ++k) {
      Index<3> const I = cells.cell(k);
      Vec3 const x = grid_.centre(I);
      Wall const wall =
          most < -wall_depth * grid_.spacing ? Wall{-infinity} : scene.wall_of(body, x);
      if (std::isnan(wall.distance)) {
        throw KeyError(fmt::format("body.{}.distance", body),
                       fmt::format("this is not a number at ({:g}). It must have a value all over "
                                   "the domain: guard square roots with max or abs.",
                                   fmt::join(x.values, x.values + dimensions_, ", ")));
      }
      if (wall.distance <= 0) mask.solid.set(Tiles<3>::place(I));
      ruler.add(I, wall);
    }
  }
  return ruler.size(dimensions_);
}

Census::Mask const* Census::mask_of(Index<3> const& I) const {
  auto const found = masks_.find(tiles_.rank(tile_of(I)));
  return found == masks_.end() || found->second.solid.none() ? nullptr : &found->second;
}

bool Census::is_fluid(Index<3> const& I) const {
  Mask const* mask = mask_of(I);
  return mask == nullptr || !mask->solid[Tiles<3>::place(I)];
}

std::int64_t Census::node(Index<3> const& I) const {
  Mask const* mask = mask_of(I);
  return mask == nullptr ? tiles_.rank(tile_of(I)) : mask->first_node + Tiles<3>::place(I);
}

std::int64_t Census::root(std::int64_t node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

void Census::find_regions() {
  std::int64_t nodes = tiles_.size();
  for (auto& [n, mask] : masks_) {
    auto const solid = static_cast<std::int64_t>(mask.solid.count());
    if (solid == 0 || solid == cells_of(tiles_.cell(n), grid_.size).size()) continue;
    mask.first_node = nodes;
    nodes += dimensions_ == 3 ? tile_cells<3> : tile_cells<2>;
  }
  parents_.resize(nodes);
  std::iota(parents_.begin(), parents_.end(), 0);
  for (std::int64_t n = 0; n < tiles_.size(); ++n) {
    Region<3> const cells = cells_of(tiles_.cell(n), grid_.size);
    Mask const* mask = mask_of(cells.lower);
    if (mask != nullptr && mask->first_node < 0) continue;
    for (int j = 0; j < dimensions_; ++j) {
      // In a tile of fluid alone only the last layer matters, and between two such, one cell.
      Region<3> layer = cells.along(j, cells.upper[j] - 1, cells.upper[j]);
      if (mask_of(with(layer.lower, j, layer.upper[j] % grid_.size[j])) == nullptr) {
        layer.upper = layer.lower + filled<3>(1);
      }
      join_onward(mask == nullptr ? layer : cells, j);
    }
  }
}

void Census::join_onward(Region<3> const& cells, int axis) {
  for (std::int64_t k = 0; k < cells.size(); ++k) {
    Index<3> const I = cells.cell(k);
    Index<3> const next = with(I, axis, (I[axis] + 1) % grid_.size[axis]);
    if ((next[axis] > 0 || grid_.periodic[axis]) && is_fluid(I) && is_fluid(next)) {
      std::int64_t const joined = region(I);
      parents_[region(next)] = joined;
    }
  }
}

}  // namespace nuphar::detail
