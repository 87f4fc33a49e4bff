// A signed distance that is interpolated from samples, so that a mesh's triangles are searched only
// once and not at each step.
#pragma once

#include "nuphar/exec/tiles.hpp"
#include "nuphar/grid/grid.hpp"
#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

struct DistanceSample {
  float distance;
  Vec<float, 3> normal;
};

/// Space is divided into cubic bricks. Every brick has samples at its corners, and those near the
/// surface also have a fine grid of samples.
struct DistanceGrid {
  static constexpr int brick_edge = 8;
  static constexpr int brick_samples = (brick_edge + 1) * (brick_edge + 1) * (brick_edge + 1);

  Grid<3> bricks;
  /// The samples at the bricks' corners come first, and those of each fine brick follow.
  DistanceSample const* samples = nullptr;
  /// Each brick has its number among the fine bricks here, or -1 if it is coarse.
  int const* slots = nullptr;
  std::int64_t sample_count = 0;

  NUPHAR_OUTLINE Surface operator()(Vec3 const& x) const {
    Vec3 const within = vec<3>([&](auto j) {
      return clamp(x[j], bricks.origin[j], bricks.origin[j] + bricks.extent()[j]);
    });
    Index<3> const brick = cell_at(bricks, within);
    int const slot = slots[bricks.cells().rank(brick)];
    Grid<3> const fine{filled<3>(int{brick_edge}), bricks.spacing / brick_edge,
                       bricks.corner(brick)};
    Surface const surface = interpolate(slot < 0 ? bricks : fine,
                                        samples + (slot < 0 ? 0 : first_sample(slot)), within);
    if (x == within) return surface;
    Vec3 const away = x - within + surface.distance * surface.normal;
    return {norm(away), away / norm(away)};
  }

  NUPHAR_INLINE std::int64_t first_sample(int slot) const {
    return bricks.corners().size() + std::int64_t{slot} * brick_samples;
  }

 private:
  /// The weighted sums over some samples whose normals point in similar directions.
  struct Blend {
    float weight = 0;
    float distance = 0;
    Vec<float, 3> normal{};
    Vec<float, 3> arm{};

    /// Integrates the normal from each sample to the point by the trapezoidal rule, which is of
    /// third order, and returns the mean.
    NUPHAR_INLINE Surface mean() const {
      Vec3 const n = converted<double>(normal);
      return {(distance + dot(normal, arm) / (2 * weight)) / weight, n / max(norm(n), 1e-30)};
    }
  };

  /// Where the normals around x disagree, the distance has a kink, as in the middle of a plate or
  /// at an edge. The samples on either side of the kink are averaged separately, so that it stays
  /// sharp.
  NUPHAR_INLINE static Surface interpolate(Grid<3> const& grid, DistanceSample const* values,
                                           Vec3 const& x) {
    Index<3> const I = cell_at(grid, x);
    auto const past = converted<float>((x - grid.corner(I)) / grid.spacing);
    auto const at = [&](Index<3> const& K) { return values[grid.corners().rank(I + K)]; };
    auto const lead = at(vec<3>([&](auto j) { return int{past[j] > 0.5F}; })).normal;
    Blend like;
    Blend unlike;
    each<8>([&](auto bits) {
      Index<3> const K = vec<3>([&](auto j) { return (bits >> j) & 1; });
      DistanceSample const sample = at(K);
      float const w = 1e-7F + product<3>([&](auto j) { return K[j] ? past[j] : 1 - past[j]; });
      auto const arm = grid.spacing * (past - converted<float>(K));
      auto const add_to = [&](Blend& blend) {
        blend = {blend.weight + w,
                 blend.distance + w * (sample.distance + dot(sample.normal, arm) / 2),
                 blend.normal + w * sample.normal, blend.arm + w * arm};
      };
      dot(sample.normal, lead) > 0.4F ? add_to(like) : add_to(unlike);
    });
    Surface const a = like.mean();
    if (unlike.weight == 0) return a;
    Surface const b = unlike.mean();
    Vec3 const apart = converted<double>(unlike.arm / unlike.weight - like.arm / like.weight);
    bool const convex = dot(a.normal - b.normal, apart) > 0;
    return (a.distance > b.distance) == convex ? a : b;
  }
};

}  // namespace nuphar::detail
