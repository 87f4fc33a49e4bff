// The signed distance of a scanned sample, interpolated from its values at the centres of voxels.
#pragma once

#include <vector>

#include "nuphar/grid/grid.hpp"
#include "nuphar/shape/box.hpp"

namespace nuphar::detail {

/// A view of those values, which kernels can use.
struct VoxelGrid {
  Grid<3> voxels;
  float const* distances = nullptr;  ///< They are in voxels, with x running fastest.

  /// The distance is interpolated linearly. The normal is that of a quadratic spline, since the
  /// linear slope jumps at the very places where the flow's grid often has its faces.
  NUPHAR_OUTLINE Surface operator()(Vec3 const& x) const {
    Vec3 const within = vec<3>([&](auto j) {
      return clamp(x[j], voxels.origin[j], voxels.origin[j] + voxels.extent()[j]);
    });
    Index<3> const I = cell_at(voxels, within);
    auto const past = converted<float>((within - voxels.centre(I)) / voxels.spacing);
    float distance = 0;
    Vec<float, 3> slope{};
    each<27>([&](auto n) {
      Index<3> const K{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
      float const value = distances[voxels.cells().rank(voxels.cells().nearest(I + K))];
      auto const towards = vec<3>([&](auto j) { return float(K[j]) * past[j]; });
      auto const spline = vec<3>([&](auto j) {
        return K[j] == 0 ? 0.75F - square(past[j]) : square(0.5F + towards[j]) / 2;
      });
      distance += value * product<3>([&](auto j) {
                    return K[j] == 0 ? 1 - abs(past[j]) : max(towards[j], 0.0F);
                  });
      each<3>([&](auto j) {
        float const rise = K[j] == 0 ? -2 * past[j] : float(K[j]) / 2 + past[j];
        if (voxels.size[j] > 1)
          slope[j] += value * rise * spline[(j + 1) % 3] * spline[(j + 2) % 3];
      });
    });
    Vec3 const normal =
        norm(slope) > 1e-4F ? converted<double>(slope / norm(slope)) : Vec3{1, 0, 0};
    if (x == within) return {distance * voxels.spacing, normal};
    Vec3 const away = x - within + max(distance * voxels.spacing, 0.0) * normal;
    return {norm(away), away / norm(away)};
  }
};

/// What lies beyond one end of a sample.
enum class Beyond {
  fluid,
  more,     ///< The last layer goes on, as it does through a side of the domain.
  repeated  ///< The sample starts again, as it does across a periodic side.
};

/// Owns the distances of a sample, whose lowest corner is the origin.
class VoxelShape {
 public:
  /// `solid` has a flag for each cell of `sample`. `cell` is the width of the flow's widest cells.
  VoxelShape(Grid<3> const& sample, std::vector<char> const& solid, int dimensions,
             Vec<Vec<Beyond, 2>, 3> const& ends, double cell);

  VoxelGrid view() const { return {voxels_, distances_.data()}; }
  Box const& box() const { return box_; }

 private:
  Grid<3> voxels_;  ///< Those of the sample, and a margin around it.
  Box box_;
  std::vector<float> distances_;
};

}  // namespace nuphar::detail
