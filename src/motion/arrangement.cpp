#include "nuphar/motion/arrangement.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "nuphar/core/threads.hpp"

namespace nuphar::detail {
namespace {

void each_cell(Region<3> const& region, auto const& visit) {
  for (std::int64_t n = 0; n < region.size(); ++n) visit(region.cell(n));
}

bool is_finite(Box const& box) { return norm(box.extent()) < infinity; }

}  // namespace

Arrangement::Arrangement(Grid<3> const& grid, int dimensions, std::vector<Body> const& bodies,
                         double t)
    : grid_(grid), dimensions_(dimensions), bodies_(bodies), time_(t) {
  std::vector<Pose> poses;
  std::size_t first = 0;
  for (int n = 0; n < std::ssize(bodies); ++n) {
    Body const& body = bodies[n];
    poses.push_back(body.pose(t));
    std::size_t const end = pieces_.size();
    if (n > 0 && body.shape == bodies[n - 1].shape) {
      // Copies of a body have the same shape, so their pieces share the same terms.
      for (std::size_t k = first; k < end; ++k) {
        pieces_.push_back(pieces_[k]);
        sources_.push_back(sources_[k]);
      }
    } else {
      add_pieces(*body.shape, {}, !body.invert);
    }
    first = end;
    first_pieces_.push_back(static_cast<int>(first));
    for (std::size_t k = first; k < pieces_.size(); ++k) {
      Piece& piece = pieces_[k];
      Primitive const& primitive = sources_[k].shape->primitive;
      bool const simple =
          piece.terms == 1 && !piece.rough && primitive.kind < Primitive::Kind::polygon;
      piece.body = n;
      piece.moves = body.moves();
      piece.scale = body.scale;
      piece.sign = body.invert ? -1 : 1;
      if (simple && !body.invert) {
        piece.width = 2 * body.scale * std::ranges::min(primitive.half.values);
      } else if (simple && grid.periodic == Vec<bool, 3>{} &&
                 primitive.kind != Primitive::Kind::torus) {
        piece.width = infinity;
      }
    }
  }
  place(poses, t);
}

/// Appends the pieces of a shape that lies within the placements `outer`. If `split` is true, each
/// part of a union becomes a piece of its own, so that it is thickened and binned separately.
void Arrangement::add_pieces(Shape const& shape, std::vector<Placement> outer, bool split) {
  if (split && shape.combination == Combination::unite) {
    outer.insert(outer.end(), shape.placements.begin(), shape.placements.end());
    for (Shape const& part : shape.parts) add_pieces(part, outer, true);
    return;
  }
  Piece piece{.first_term = static_cast<int>(terms_.size())};
  add_terms(shape, outer, piece);
  piece.terms = static_cast<int>(terms_.size()) - piece.first_term;
  pieces_.push_back(piece);
  sources_.push_back(
      {&shape, placed(shape.box(), outer), piece.terms == 1 && terms_.back().transforms == 0});
}

/// Appends the terms of a shape in postfix order, and notes in `piece` whether the shape is carved,
/// is rough or deforms.
void Arrangement::add_terms(Shape const& shape, std::vector<Placement> outer, Piece& piece) {
  outer.insert(outer.end(), shape.placements.begin(), shape.placements.end());
  piece.carved = piece.carved || shape.combination == Combination::subtract;
  for (Shape const& part : shape.parts) {
    add_terms(part, outer, piece);
    if (&part != shape.parts.data()) terms_.push_back({shape.combination});
  }
  if (!shape.parts.empty()) return;
  Term term{Combination::none, shape.primitive, static_cast<int>(transforms_.size()),
            static_cast<int>(outer.size())};
  term.primitive.formula = shape.distance.program();
  if (shape.polygon) term.primitive.polygon = shape.polygon->view();
  if (shape.mesh) term.primitive.mesh = shape.mesh->distances();
  if (shape.voxels) term.primitive.voxels = shape.voxels->view();
  terms_.push_back(term);
  piece.rough = piece.rough || shape.primitive.kind >= Primitive::Kind::formula;
  for (Placement const& step : outer) {
    Transform& transform = transforms_.emplace_back(Transform{step.axes, step.origin});
    if (!step.map) continue;
    transform.is_map = piece.rough = true;
    transform.map = vec<3>([&](auto j) { return (*step.map)[j].program(); });
    piece.deforms = piece.deforms || step.map->uses(Op::t);
  }
}

HostScene Arrangement::scene(int level) const {
  return {lattice_of(grid_, dimensions_, level),
          dimensions_,
          time_,
          {terms_.data(), transforms_.data(), {bodies_.data()}},
          pieces_.data(),
          {bins_, starts_.data(), members_.data()}};
}

void Arrangement::place(std::vector<Pose> const& poses, double t) {
  bool const first_time = starts_.empty();
  time_ = t;
  std::vector<int> unbounded;
  for (int n = 0; n < std::ssize(pieces_); ++n) {
    Piece& piece = pieces_[n];
    Pose const& pose = poses[piece.body];
    bool const moved = piece.position != pose.position || piece.axes != pose.axes;
    if (!first_time && !moved && !piece.deforms) continue;
    piece.position = pose.position;
    piece.axes = pose.axes;
    Box const box = sources_[n].box.placed(piece.scale * pose.axes, pose.position);
    piece.box = piece.sign > 0 ? box : Box::endless();
    if (grid_.periodic != Vec<bool, 3>{}) anchor(n, box, first_time);
    for (int j = 0; j < 3; ++j) {
      // Only one period of a mesh that was extended beyond the domain counts.
      auto const middle = sources_[n].shape->extended_about[j];
      piece.anchor[j] = middle.value_or(piece.anchor[j]);
      piece.overhangs[j] = piece.overhangs[j] && !middle;
    }
    if (piece.rough && piece.sign > 0 && !is_finite(box)) unbounded.push_back(n);
  }
  if (std::ssize(pieces_) > few_pieces) {
    int const cells = static_cast<int>(std::bit_ceil(1U * std::ranges::max(grid_.size.values)));
    on_host_threads(std::ssize(unbounded), [&](std::int64_t k) {
      Box found;
      search(unbounded[k], {}, cells, found);
      pieces_[unbounded[k]].box = found;
    });
  }
  boxes_.assign(bodies_.size(), {});
  for (Piece const& piece : pieces_) boxes_[piece.body].add(piece.box);
  fill_bins();
}

/// Sets the anchor and the overhangs of piece n, which say which periodic images of a point its
/// shape is evaluated at. `box` is the bounding box of the shape in the domain.
void Arrangement::anchor(int n, Box const& box, bool first_time) {
  Piece& piece = pieces_[n];
  if (!piece.rough || is_finite(box)) {
    piece.anchor = box.middle() - piece.position;
    for (int j = 0; j < 3; ++j) {
      bool const mirrored = sources_[n].centred && !sources_[n].shape->mesh &&
                            !sources_[n].shape->voxels && (j == 2 || !sources_[n].shape->polygon) &&
                            abs(piece.axes[j][j]) == 1;
      piece.overhangs[j] = grid_.periodic[j] && !mirrored &&
                           box.extent()[j] + 2 * Bins::margin * grid_.spacing > grid_.extent()[j];
      if (box.extent()[j] == infinity) piece.anchor[j] = 0;
    }
    return;
  }
  // A shape that is given by a formula has no known bounds, and may lie anywhere in the domain.
  if (first_time) piece.anchor = grid_.middle() - piece.position;
  piece.anchor = mapped_middle(n).value_or(piece.anchor);
  for (int j = 0; j < 3 && first_time; ++j)
    piece.overhangs[j] = grid_.periodic[j] && ends_along(n, j);
}

/// Returns the offset from the body's origin at which a map has put the centre of the first
/// primitive of piece n. It inverts the map by Newton's method, and returns nothing if there is no
/// such centre or the method does not converge.
std::optional<Vec3> Arrangement::mapped_middle(int n) const {
  Piece const& piece = pieces_[n];
  Term const& term = terms_[piece.first_term];
  if (term.transforms == 0) return {};
  Shape const* leaf = sources_[n].shape;
  while (!leaf->parts.empty()) leaf = leaf->parts.data();
  if (leaf->primitive.kind >= Primitive::Kind::formula && !piece.deforms) return {};
  Vec3 x{};
  for (int pass = 0; pass < 8; ++pass) {
    auto const y = scene().code.carried(term, x, time_);
    Vec3 const step = solve(jacobian(y), values_of(y) - leaf->own_box().middle());
    x -= step;
    if (piece.scale * norm(step) < grid_.spacing) return piece.scale * dot(x, piece.axes);
  }
  return {};
}

/// Returns whether the solid of a formula's shape ends within one period of its anchor, in both
/// directions along an axis. A shape that does not end is something like a wall or a pipe. It gets
/// no second periodic image, because the images of its endless solid would fill the domain.
bool Arrangement::ends_along(int n, int axis) const {
  Piece const& piece = pieces_[n];
  bool ends = true;
  each_cell(Region<3>{filled<3>(-8), filled<3>(9)}.along(axis, 0, 2), [&](Index<3> const& K) {
    if (dimensions_ == 2 && K[2] != 0) return;
    Vec3 const arm = piece.anchor + vec<3>([&](auto j) {
                       return grid_.extent()[j] * (j == axis ? 2 * K[j] - 1 : K[j] / 16.0);
                     });
    ends = ends && scene().code
                           .surface(piece.first_term, piece.terms, piece.body, piece.to_shape(arm),
                                    time_, 0, 1e-4 * grid_.spacing)
                           .distance > 0;
  });
  return ends;
}

/// Enlarges `found` to cover the parts of a cube of cells in which piece n may be solid. It halves
/// the cube recursively, down to the size of a tile.
void Arrangement::search(int n, Index<3> const& lowest, int cells, Box& found) const {
  Box const cube{grid_.corner(lowest), grid_.corner(lowest + filled<3>(cells))};
  if (!grid_.cells().contains(lowest)) return;
  if (found.gap_squared(cube.low) == 0 && found.gap_squared(cube.high) == 0) return;
  if (scene().range(n, lowest, cells)[0] > 0) return;
  if (cells <= tile_edge) return found.add(cube);
  each_cell({{}, filled<3>(2)},
            [&](Index<3> const& K) { search(n, lowest + cells / 2 * K, cells / 2, found); });
}

std::vector<Region<3>> Arrangement::cubes_in(Box const& box, int edge, int level) const {
  Grid<3> const grid = lattice_of(grid_, dimensions_, level);
  if (box.is_empty()) return {};
  std::vector<Region<3>> regions(1);
  for (int j = 0; j < 3; ++j) {
    double const size = grid.size[j];
    double low = (box.low[j] - grid.origin[j]) / grid.spacing;
    double high = (box.high[j] - grid.origin[j]) / grid.spacing;
    bool const wraps = grid.periodic[j] && high - low < size - 2 * edge;
    if (grid.periodic[j]) {
      double const turns = floor(low / size);
      low = wraps ? low - turns * size : 0;
      high = wraps ? high - turns * size : size;
    }
    if (high < 0 || low > size) return {};
    auto const cube = [&](double at) { return static_cast<int>(clamp(at, 0.0, size)) / edge; };
    for (std::size_t n = 0, count = regions.size(); n < count; ++n) {
      if (wraps && high >= size) regions.push_back(regions[n].along(j, 0, cube(high - size) + 1));
      regions[n] = regions[n].along(j, cube(low), cube(high) + 1);
    }
  }
  return regions;
}

std::vector<Region<3>> Arrangement::cells_near(int body, Patch const& patch) const {
  Grid<3> const& lattice = patch.lattice;
  Box const near = box(body).grown((wall_reach + thinnest_wall / 2 + 0.5) * lattice.spacing);
  // The layer above a periodic side is a copy of the first.
  Region<3> const distinct{{}, lattice.corners().upper - converted<int>(lattice.periodic)};
  std::vector<Region<3>> cells;
  for (Region<3> const& region : cubes_in(near, 1, patch.level))
    std::ranges::copy(patch.own_parts(overlap(region, distinct)), std::back_inserter(cells));
  return patch.exposed(cells);
}

bool Arrangement::reaches_borders(Patch const& box) const {
  double const reach = (wall_reach + thinnest_wall / 2) * 2 * box.grid.spacing;
  auto const touches = [&](Region<3> const& cells) {
    return sum<3>([&](auto j) {
             return int{(box.borders[j][0] && cells.lower[j] == 0) ||
                        (box.borders[j][1] && cells.upper[j] > box.grid.size[j])};
           }) > 0;
  };
  for (std::size_t n = 0; n < boxes_.size() && box.has_borders(); ++n) {
    for (Region<3> const& region : cubes_in(boxes_[n].grown(reach), 1, box.level)) {
      if (std::ranges::any_of(box.own_parts(region), touches)) return true;
    }
  }
  return false;
}

/// Chooses the size of the bins, and lists the pieces that are near each one.
void Arrangement::fill_bins() {
  // Bins start at the size of a tile, and double until there are at most 32 for each piece. If
  // there are only a few pieces, they double until one bin covers the domain.
  auto const count = std::ssize(pieces_);
  int edge = tile_edge;
  for (;; edge *= 2) {
    bins_ = {vec<3>([&](auto j) { return grid_.size[j] / edge + 1; }), edge * grid_.spacing,
             grid_.origin};
    if (bins_.cells().size() <= (count <= few_pieces ? 1 : 32 * count)) break;
  }
  std::vector<std::pair<std::int64_t, int>> entries;
  for (int n = 0; n < count; ++n) {
    Box const box = count <= few_pieces ? Box::endless() : pieces_[n].box;
    for (Region<3> const& bins : cubes_in(box.grown(Bins::margin * grid_.spacing), edge)) {
      each_cell(bins, [&](Index<3> const& I) { entries.emplace_back(bins_.cells().rank(I), n); });
    }
  }
  starts_.assign(bins_.cells().size() + 1, 0);
  for (auto const& [bin, piece] : entries) ++starts_[bin];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(entries.size());
  std::ranges::reverse(entries);
  for (auto const& [bin, piece] : entries) members_[--starts_[bin]] = piece;
}

std::vector<int> Arrangement::neighbours(int body, double gap) const {
  Box const& own = boxes_[body];
  std::vector<int> others;
  auto const edge = static_cast<int>(std::lround(bins_.spacing / grid_.spacing));
  for (Region<3> const& bins : cubes_in(own, edge)) {
    each_cell(bins, [&](Index<3> const& I) {
      auto const bin = bins_.cells().rank(I);
      for (int k = starts_[bin]; k < starts_[bin + 1]; ++k)
        others.push_back(pieces_[members_[k]].body);
    });
  }
  std::ranges::sort(others);
  others.erase(std::unique(others.begin(), others.end()), others.end());
  std::erase_if(others, [&](int other) {
    Box const swept =
        Box::around(boxes_[other].middle(), (boxes_[other].extent() + own.extent()) / 2);
    return other == body || scene().gap(swept, own.middle()) > gap;
  });
  return others;
}

}  // namespace nuphar::detail
