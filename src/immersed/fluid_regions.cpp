#include "nuphar/immersed/fluid_regions.hpp"

#include <numeric>

namespace nuphar::detail {

FluidRegions::FluidRegions(Patch const& patch, SolidMask const& mask)
    : grid_(patch.grid), dimensions_(patch.dimensions), tiles_(tiles_below(grid_.size)) {
  // The runs that start the rows have the first nodes.
  std::int64_t const rows = tiles_.size() / tiles_.extent(0);
  std::int64_t nodes = rows;
  for (auto [n, solid] : mask.band()) {
    Region<3> const cells = cells_of(tiles_.cell(n), grid_.size);
    for (Region<3> const& box : patch.covered) {
      Region<3> const covered = overlap(box, cells);
      for (std::int64_t k = 0; k < covered.size(); ++k)
        solid.reset(Tiles<3>::place(covered.cell(k)));
    }
    if (solid.none()) continue;
    walled_[n] = {solid, ++nodes};
    if (std::cmp_less(solid.count(), cells.size()))
      nodes += dimensions_ == 3 ? tile_cells<3> : tile_cells<2>;
  }
  parents_.resize(nodes);
  std::iota(parents_.begin(), parents_.end(), 0);
  // If two runs lie side by side, then one of them starts beside the other.
  for (std::int64_t row = 0; row < rows; ++row) join_around(row * tiles_.extent(0));
  for (auto const& entry : walled_) {
    join_around(entry.first);
    std::int64_t const next = entry.first + 1;
    if (next < tiles_.size() && !walled_.contains(next)) join_around(next);
  }
}

std::int64_t FluidRegions::of(Index<3> const& I) {
  Tile const tile = tile_at(I);
  return tile.is_solid(I) ? solid : root(tile.node_of(I));
}

FluidRegions::Tile FluidRegions::tile_at(Index<3> const& I) const {
  std::int64_t const n = tiles_.rank(I / int{tile_edge});
  std::int64_t const row = n / tiles_.extent(0);
  auto const next = walled_.upper_bound(n);
  if (next == walled_.begin()) return {{}, row};
  auto const& [place, last] = *std::prev(next);
  if (place / tiles_.extent(0) < row) return {{}, row};
  return place == n ? last : Tile{{}, last.node - 1};
}

std::int64_t FluidRegions::root(std::int64_t node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

void FluidRegions::join_around(std::int64_t tile) {
  Region<3> const cells = cells_of(tiles_.cell(tile), grid_.size);
  if (std::cmp_equal(tile_at(cells.lower).solid.count(), cells.size())) return;
  for (int j = 0; j < dimensions_; ++j) {
    int const before = (cells.lower[j] + grid_.size[j] - 1) % grid_.size[j];
    int const last = cells.upper[j] - 1;
    join_onward(cells.along(j, before, before + 1), j);
    join_onward(cells.along(j, cells.lower[j], last), j);
    join_onward(cells.along(j, last, last + 1), j);
  }
}

/// Joins some cells of one tile to the next ones along an axis, which must also lie in one tile.
void FluidRegions::join_onward(Region<3> const& cells, int axis) {
  auto const next = [&](Index<3> const& I) {
    return with(I, axis, (I[axis] + 1) % grid_.size[axis]);
  };
  if (cells.size() == 0 || (next(cells.lower)[axis] == 0 && !grid_.periodic[axis])) return;
  Tile const from = tile_at(cells.lower);
  Tile const to = tile_at(next(cells.lower));
  std::int64_t const count = from.solid.any() || to.solid.any() ? cells.size() : 1;
  for (std::int64_t k = 0; k < count; ++k) {
    Index<3> const I = cells.cell(k);
    if (from.is_solid(I) || to.is_solid(next(I))) continue;
    std::int64_t const joined = root(from.node_of(I));
    parents_[root(to.node_of(next(I)))] = joined;
  }
}

}  // namespace nuphar::detail
