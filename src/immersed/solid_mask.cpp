#include "nuphar/immersed/solid_mask.hpp"

#include <fmt/format.h>

#include "nuphar/core/error.hpp"
#include "nuphar/core/threads.hpp"
#include "nuphar/parallel/shipping.hpp"

namespace nuphar::detail {
namespace {

/// Tiles are counted in batches of this size, which bounds the memory for their counts.
constexpr std::int64_t batch_tiles = 1 << 14;

/// Returns the solid fraction of the cell around x from several samples, as thin parts require.
double fine_share(HostScene const& scene, Vec3 const& x) {
  constexpr int count = 4;
  double const step = scene.grid.spacing / count;
  Region<3> const samples{{}, {count, count, scene.dimensions == 3 ? count : 1}};
  double total = 0;
  for (int k = 0; k < samples.size(); ++k) {
    Vec3 const shift =
        step / 2 * converted<double>(2 * samples.cell(k) + filled<3>(1) - samples.upper);
    total += 1 - openness(2 * scene.nearest(x + shift, step).distance / step);
  }
  return total / static_cast<double>(samples.size());
}

/// Adds cell I to a body's integrals. The scene must show only that body.
void measure_cell(HostScene scene, Index<3> const& I, Wall wall, bool outline,
                  BodyIntegrals& integrals) {
  double const h = scene.grid.spacing;
  double const thickened = 1 - openness(wall.distance / h);
  double solid = thickened;
  if (wall.thickness < thinnest_wall * h) {
    integrals.add_thin_part(wall.thickness);
    scene.thickens = false;
    wall = scene.nearest(scene.grid.centre(I), wall_reach * h);
    solid = wall.distance < h ? fine_share(scene, scene.grid.centre(I)) : 0;
  }
  integrals.add_cell(I, wall.arm, solid, thickened);
  if (abs(wall.distance) < h) integrals.add_wall(wall, outline);
}

}  // namespace

struct SolidMask::TileCount {
  SolidCells solid;
  int wall_cells = 0;
  std::vector<std::pair<int, BodyIntegrals>> bodies;
};

SolidMask::SolidMask(Grid<3> const& domain, Patch const& patch, std::vector<Body> const& bodies,
                     double t)
    : patch_(patch),
      grid_(patch.grid),
      dimensions_(patch.dimensions),
      tiles_(tiles_below(grid_.size)),
      arrangement_(domain, dimensions_, bodies, t) {
  std::vector<BodyIntegrals> totals(bodies.size(), {grid_.spacing, dimensions_});
  std::vector<Keyed<SolidCells>> found;
  auto const [begin, end] = own_range(bodies.empty() ? 0 : tiles_.size());
  for (std::int64_t first = begin; first < end; first += batch_tiles) {
    std::vector<TileCount> counts(min(batch_tiles, end - first));
    on_host_threads(std::ssize(counts),
                    [&](std::int64_t n) { counts[n] = count(tiles_.cell(first + n), bodies); });
    for (std::int64_t n = 0; n < std::ssize(counts); ++n) {
      if (!counts[n].bodies.empty()) found.push_back({first + n, counts[n].solid});
      wall_cells_ += counts[n].wall_cells;
      for (auto const& [body, integrals] : counts[n].bodies) totals[body].add(integrals);
    }
  }
  for (auto const& [n, solid] : from_all_ranks(std::move(found))) band_[n] = solid;
  BodyIntegrals::join_ranks(totals);
  wall_cells_ = sum_over_ranks(wall_cells_);
  for (BodyIntegrals const& integrals : totals) sizes_.push_back(integrals.size());
  for (BodySize& size : sizes_) size.level = patch.level;
}

SolidMask::TileCount SolidMask::count(Index<3> const& tile, std::vector<Body> const& bodies) const {
  HostScene scene = arrangement_.scene(patch_.level);
  Region<3> const cells = cells_of(tile, grid_.size);
  // This tells, for each body that is near, whether the whole tile lies deep inside it.
  std::map<int, bool> fills;
  scene.each_near(scene.middle_of(patch_.first + cells.lower, tile_edge), [&](int n) {
    auto const [least, most] = scene.range(n, patch_.first + cells.lower, tile_edge).values;
    if (least < wall_reach) fills[scene.pieces[n].body] |= most < -wall_reach;
  });
  TileCount result;
  for (auto const& [body, deep] : fills) {
    scene.only_body = body;
    bool const moves = bodies[body].moves();
    BodyIntegrals& integrals =
        result.bodies.emplace_back(body, BodyIntegrals(grid_.spacing, dimensions_)).second;
    Vec3 const lowest = scene.grid.centre(patch_.first + cells.lower);
    Vec3 const origin = deep ? lowest - scene.nearest(lowest, 0).arm : Vec3{};
    for (std::int64_t k = 0; k < cells.size(); ++k) {
      Index<3> const I = cells.cell(k);
      Vec3 const x = scene.grid.centre(patch_.first + I);
      Wall const wall = deep ? Wall{{-infinity}, x - origin} : scene.nearest(x, grid_.spacing);
      if (std::isnan(wall.distance)) {
        bool const is_formula = bodies[body].shape->primitive.kind == Primitive::Kind::formula;
        throw KeyError(
            bodies[body].key + (is_formula ? ".distance" : ".map"),
            fmt::format("this is not a number at ({:g}). It must have a value all over the domain: "
                        "guard square roots with max or abs.",
                        fmt::join(x.values, x.values + dimensions_, ", ")));
      }
      if (wall.distance <= 0) result.solid.set(Tiles<3>::place(I));
      if (abs(wall.distance) < grid_.spacing) ++result.wall_cells;
      if (wall.distance < grid_.spacing)
        measure_cell(scene, patch_.first + I, wall, moves, integrals);
    }
  }
  return result;
}

BandSize SolidMask::band_size() const {
  std::int64_t count = 0;
  for (auto const& entry : band_) {
    // The faces on an upper side may need a tile of their own.
    Index<3> const tile = tiles_.cell(entry.first);
    count += product<3>([&](auto j) { return (tile[j] + 1) * tile_edge == grid_.size[j] ? 2 : 1; });
  }
  return {count, wall_cells_};
}

bool SolidMask::is_fluid(Index<3> const& I) const {
  auto const found = band_.find(tiles_.rank(I / int{tile_edge}));
  return found == band_.end() || !found->second[Tiles<3>::place(I)];
}

}  // namespace nuphar::detail
