#include "nuphar/shape/body_size.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "nuphar/parallel/shipping.hpp"

namespace nuphar::detail {

Mat3 point_inertia(Vec3 const& arm) {
  return mat<3>([&](int i, int j) { return identity3[i][j] * dot(arm, arm) - arm[i] * arm[j]; });
}

void BodyIntegrals::add_cell(Index<3> const& I, Vec3 const& arm, double solid, double thickened) {
  sums_.thickening += thickened - solid;
  if (solid == 0) return;
  sums_.solid += solid;
  sums_.first_moment += solid * arm;
  sums_.inertia += solid * point_inertia(arm);
  if (solid > 0.5) sums_.cells.add(arm);
  for (int j = 0; j < dimensions_; ++j) {
    Index<2> const across{I[(j + 1) % 3], I[(j + 2) % 3]};
    float& largest = projections_[{j, across[0] >> tile_shift, across[1] >> tile_shift}]
                                 [Tiles<2>::place(across)];
    largest = max(largest, static_cast<float>(solid));
  }
}

void BodyIntegrals::add_wall(Wall const& wall, bool outline) {
  Vec3 const foot = wall.foot(wall.arm);
  sums_.walls.add(foot);
  sums_.reach = max(sums_.reach, norm(foot));
  if (outline && wall.distance >= 0) outline_.push_back(foot);
}

void BodyIntegrals::Sums::add(Sums const& other) {
  solid += other.solid;
  first_moment += other.first_moment;
  inertia += other.inertia;
  thickening += other.thickening;
  reach = max(reach, other.reach);
  thinnest = min(thinnest, other.thinnest);
  walls.add(other.walls);
  cells.add(other.cells);
}

void BodyIntegrals::add(Columns const& columns, Projection const& projection) {
  Projection& own = projections_[columns];
  std::ranges::transform(own, projection, own.begin(), [](float a, float b) { return max(a, b); });
}

void BodyIntegrals::add(BodyIntegrals const& other) {
  sums_.add(other.sums_);
  outline_.insert(outline_.end(), other.outline_.begin(), other.outline_.end());
  for (auto const& [columns, projection] : other.projections_) add(columns, projection);
}

void BodyIntegrals::join_ranks(std::vector<BodyIntegrals>& bodies) {
  struct Shadow {
    Columns columns;
    Projection projection;
  };
  std::vector<Keyed<Sums>> sums;
  std::vector<Keyed<Vec3>> points;
  std::vector<Keyed<Shadow>> shadows;
  for (std::int64_t n = 0; n < std::ssize(bodies); ++n) {
    BodyIntegrals& own = bodies[n];
    if (!own.sums_.is_empty()) sums.push_back({n, std::exchange(own.sums_, {})});
    for (Vec3 const& point : std::exchange(own.outline_, {})) points.push_back({n, point});
    for (auto const& [columns, projection] : std::exchange(own.projections_, {}))
      shadows.push_back({n, {columns, projection}});
  }
  for (auto const& [n, part] : from_all_ranks(std::move(sums))) bodies[n].sums_.add(part);
  for (auto const& [n, point] : from_all_ranks(std::move(points)))
    bodies[n].outline_.push_back(point);
  for (auto const& [n, shadow] : from_all_ranks(std::move(shadows)))
    bodies[n].add(shadow.columns, shadow.projection);
}

BodySize BodyIntegrals::size() const {
  double const cell = pow(spacing_, dimensions_);
  // A formula that jumps from inside to outside has no walls to measure.
  Box const box = sums_.walls.is_empty() ? sums_.cells.grown(spacing_ / 2) : sums_.walls;
  BodySize size{.volume = sums_.solid * cell,
                .reach = sums_.reach,
                .thinnest = sums_.thinnest,
                .thickening = sums_.thickening * cell,
                .outline = outline_,
                .walls = box};
  if (sums_.solid > 0) {
    size.centroid = sums_.first_moment / sums_.solid;
    size.inertia = sums_.inertia / sums_.solid - point_inertia(size.centroid);
  }
  for (int j = 0; j < dimensions_; ++j) size.extent[j] = max(box.extent()[j], 0.0);
  for (auto const& [columns, projection] : projections_) {
    size.shadow[columns[0]] +=
        std::accumulate(projection.begin(), projection.end(), 0.0) * pow(spacing_, dimensions_ - 1);
  }
  return size;
}

}  // namespace nuphar::detail
