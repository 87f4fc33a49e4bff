#include "nuphar/io/contour.hpp"

#include <algorithm>
#include <numeric>

#include "nuphar/parallel/partition.hpp"

namespace nuphar::detail {
namespace {

/// The values of an array in a box, or the lengths of its vectors.
std::vector<double> levels_in(Region<3> const& box, CellArray const& array) {
  auto values = array.values(box);
  if (array.components == 1) return values;
  for (std::int64_t n = 0; n < box.size(); ++n) {
    auto const first = values.begin() + n * array.components;
    values[n] = sqrt(std::inner_product(first, first + array.components, first, 0.0));
  }
  values.resize(box.size());
  return values;
}

/// The root gets the corners of all ranks, in the order of the ranks. The others get none.
std::vector<Corner> gathered_at_root(std::vector<Corner> corners) {
  std::vector<std::uint64_t> sizes(rank_count());
  sizes[this_rank()] = corners.size();
  add_over_ranks(sizes);
  std::vector<Message> messages;
  if (is_root()) corners.resize(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
  std::span<Corner> rest(corners);
  for (int rank = 1; rank < rank_count() && is_root(); ++rank) {
    rest = rest.subspan(sizes[rank - 1]);
    messages.push_back({rank, std::as_writable_bytes(rest.first(sizes[rank]))});
  }
  is_root() ? post({}, messages) : post({{0, std::as_writable_bytes(rest)}}, {});
  deliver();
  if (!is_root()) corners.clear();
  return corners;
}

/// Merges equal corners into one point. Neighbouring boxes give a shared corner the same bits.
PolyData welded(std::vector<Corner> const& corners, Grid<3> const& grid, int dimensions) {
  PolyData data{.corners_each = dimensions, .corners = std::vector<std::int64_t>(corners.size())};
  std::vector<std::size_t> order(corners.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t n) { return std::to_array(corners[n].values); });
  for (std::size_t k = 0; k < order.size(); ++k) {
    Corner const& corner = corners[order[k]];
    if (k == 0 || corner != corners[order[k - 1]])
      data.points.push_back(grid.centre({}) + grid.spacing * converted<double>(corner));
    data.corners[order[k]] = std::ssize(data.points) - 1;
  }
  return data;
}

}  // namespace

PolyData contour(Grid<3> const& grid, int dimensions, CellArray const& array, double level) {
  Index<3> const overlap_cells{1, 1, dimensions - 2};
  std::vector<Corner> corners;
  each_slab(share_of(Region<3>{{}, grid.size - overlap_cells, grid.size}),
            [&](Region<3> const& slab) {
              Region<3> const box{slab.lower, slab.upper + overlap_cells};
              auto values = levels_in(box, array);
              cut_box(box, dimensions, values, level, corners);
            });
  return welded(gathered_at_root(std::move(corners)), grid, dimensions);
}

}  // namespace nuphar::detail
