#include "nuphar/parallel/route.hpp"

#include <map>

namespace nuphar::detail {
namespace {

/// The interior stays this far from a neighbour, so that it consists of whole cache lines along x
/// and of whole columns along the other axes.
constexpr Index<3> shell{32, Partition::alignment, Partition::alignment};

/// A range of indices along one axis whose values all come from the same rank.
struct Stretch {
  int begin;
  int end;
  int shift;
  bool ghost;
};

std::vector<Stretch> stretches(Partition const& from, Region<3> const& part, int axis,
                               bool periodic, HaloDepth depth) {
  int const size = from.size()[axis];
  int const last = part.upper[axis] + depth.above;
  std::vector<Stretch> all;
  for (int i = part.lower[axis] - depth.below; i < last; i = all.back().end) {
    int const shift = periodic ? (i % size + size) % size - i : 0;
    int const border = from.part(from.owner(with(Index<3>{}, axis, i + shift))).upper[axis] - shift;
    int end = last;
    for (int const stop : {border, part.lower[axis], part.upper[axis]}) {
      if (stop > i) end = min(end, stop);
    }
    all.push_back({i, end, shift, i < part.lower[axis] || i >= part.upper[axis]});
  }
  return all;
}

/// Calls visit(box, shift) for boxes that make up a part and its ghosts, each with a single owner.
void each_need(Partition const& from, Region<3> const& part, Vec<bool, 3> const& periodic,
               int dimensions, HaloDepth depth, auto const& visit) {
  auto const along = [&](int j) {
    return stretches(from, part, j, periodic[j], j < dimensions ? depth : HaloDepth{});
  };
  std::array const axes{along(0), along(1), along(2)};
  Region<3> const choices{{}, vec<3>([&](auto j) { return static_cast<int>(axes[j].size()); })};
  for (std::int64_t n = 0; n < choices.size(); ++n) {
    auto const s = vec<3>([&](auto j) { return axes[j][choices.cell(n)[j]]; });
    if (!depth.corners && sum<3>([&](auto j) { return int{s[j].ghost}; }) > 1) continue;
    visit(Region<3>{{s[0].begin, s[1].begin, s[2].begin}, {s[0].end, s[1].end, s[2].end}},
          Index<3>{s[0].shift, s[1].shift, s[2].shift});
  }
}

Region<3> clear_of(Region<3> const& part, std::vector<CellBox> const& boxes) {
  Region<3> inner = part;
  for (CellBox const& piece : boxes) {
    for (int j = 0; j < 3; ++j) {
      if (piece.cells.lower[j] < part.lower[j]) inner.lower[j] = part.lower[j] + shell[j];
      if (piece.cells.upper[j] > part.upper[j])
        inner.upper[j] = (part.upper[j] - ghosts) / shell[j] * shell[j];
    }
  }
  return inner;
}

/// Gives a rank's part, together with the ghosts beyond the sides of the grid that it owns.
Region<3> part_with_sides(Partition const& partition, int rank) {
  Region<3> part = partition.part(rank);
  for (int j = 0; j < 3; ++j) {
    if (part.lower[j] == 0) part.lower[j] = -ghosts;
    if (part.upper[j] == partition.size()[j]) part.upper[j] += ghosts;
  }
  return part;
}

}  // namespace

void Route::Boxes::add(int rank, Region<3> const& box, Index<3> const& shift) {
  if (box.size() > most_box_cells) {
    int axis = 2;
    while (box.extent(axis) == 1) --axis;
    int const middle = box.lower[axis] + box.extent(axis) / 2;
    add(rank, box.along(axis, box.lower[axis], middle), shift);
    return add(rank, box.along(axis, middle, box.upper[axis]), shift);
  }
  if (neighbours.empty() || neighbours.back().rank != rank) neighbours.push_back({rank, cells, 0});
  boxes.push_back({box, shift, cells});
  neighbours.back().cells += box.size();
  cells += box.size();
}

Route::Route(Partition const& from, Partition const* to, Vec<bool, 3> const& periodic,
             int dimensions, HaloDepth depth, int rank) {
  Partition const& target = to == nullptr ? from : *to;
  std::multimap<int, CellBox> arrivals;
  for (int other = 0; other < target.parts(); ++other) {
    each_need(from, target.part(other), periodic, dimensions, depth,
              [&](Region<3> const& box, Index<3> const& shift) {
                int const owner = from.owner(box.lower + shift);
                if (owner == rank && other != rank) outgoing.add(other, box, shift);
                if (owner != rank && other == rank) arrivals.insert({owner, {box, shift, 0}});
                bool const in_place = to == nullptr && shift == Index<3>{};
                if (owner == rank && other == rank && !in_place) local.add(rank, box, shift);
              });
  }
  for (auto const& [owner, piece] : arrivals) incoming.add(owner, piece.cells, piece.shift);
  part = target.part(rank);
  interior = clear_of(part, incoming.boxes);
}

Route::Route(Partition const& from, Partition const& to, std::vector<CellBox> const& boxes,
             Index<3> const& ghost_layers) {
  auto const list = [&](Boxes& all, int sender, int receiver, int other) {
    if (sender >= from.parts() || receiver >= to.parts()) return;
    Region<3> const owned = part_with_sides(from, sender);
    Region<3> const held = part_with_sides(to, receiver);
    for (CellBox const& box : boxes) {
      Region<3> const cells =
          overlap(overlap(box.cells, {held.lower - ghost_layers, held.upper + ghost_layers}),
                  {owned.lower - box.shift, owned.upper - box.shift});
      if (cells.size() > 0) all.add(other, cells, box.shift);
    }
  };
  int const rank = this_rank();
  list(local, rank, rank, rank);
  for (int other = 0; other < rank_count(); ++other) {
    if (other == rank) continue;
    list(outgoing, rank, other, other);
    list(incoming, other, rank, other);
  }
}

}  // namespace nuphar::detail
