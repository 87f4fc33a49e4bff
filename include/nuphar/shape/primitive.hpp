// The simple shapes, as signed distances. They are all 3D: a 2D case sees the plane z = 0.
#pragma once

#include "nuphar/expr/program.hpp"
#include "nuphar/shape/distance_grid.hpp"
#include "nuphar/shape/polygon.hpp"
#include "nuphar/shape/voxel_grid.hpp"

namespace nuphar::detail {

/// A number with its derivatives with respect to x, y, z and t.
using Spacetime = Dual<double, 4>;

struct Primitive {
  enum class Kind { sphere, box, cylinder, capsule, torus, polygon, mesh, voxels, formula, custom };

  Kind kind = Kind::sphere;
  Vec3 half{};      ///< Half of its extent along each axis, which may be infinite.
  int axis = 2;     ///< The axis of a cylinder or a torus.
  Program formula;  ///< The function of an "sdf", which need not be a true distance.
  PolygonView polygon;
  DistanceGrid mesh;
  VoxelGrid voxels;

  /// Returns the signed distance at x, in the shape's own axes. ShapeCode evaluates custom shapes
  /// itself, since it holds their closures.
  NUPHAR_OUTLINE Surface operator()(Vec3 const& x) const {
    if (kind == Kind::mesh) return mesh(x);
    if (kind == Kind::voxels) return voxels(x);
    if (kind == Kind::formula) {
      auto const d = formula(vec<3>([&](auto j) { return Spacetime::variable(x[j], j); }), 0.0);
      return {d.value, resized<3>(d.slope)};
    }
    return exact(x);
  }

  /// Returns the same for the kinds from `sphere` to `polygon`, which have exact distances.
  NUPHAR_INLINE Surface exact(Vec3 const& x) const {
    WithGradient const d =
        distance(vec<3>([&](auto j) { return WithGradient::variable(x[j], j); }));
    return {d.value, d.slope};
  }

 private:
  using WithGradient = Dual<double, 3>;

  NUPHAR_INLINE WithGradient distance(Vec<WithGradient, 3> const& x) const {
    auto const beyond = [&](auto j) { return abs(x[j]) - half[j]; };
    auto const off_axis = [&] {
      return norm(vec<3>([&](auto j) { return j == axis ? 0 : x[j]; }));
    };
    auto const on_axis = [&] { return sum<3>([&](auto j) { return j == axis ? x[j] : 0; }); };
    double const outer = half[(axis + 1) % 3];
    switch (kind) {
      case Kind::sphere: return norm(x) - half[0];
      case Kind::box: return intersection(vec<3>(beyond));
      case Kind::cylinder:
        return intersection(Vec<WithGradient, 2>{off_axis() - outer, abs(on_axis()) - half[axis]});
      case Kind::capsule:
        return norm(Vec<WithGradient, 3>{max(beyond(0) + half[1], 0.0), x[1], x[2]}) - half[1];
      case Kind::torus: return hypot(off_axis() - (outer - half[axis]), on_axis()) - half[axis];
      default: {
        Surface const flat = polygon({x[0].value, x[1].value, 0});
        return intersection(
            Vec<WithGradient, 2>{WithGradient(flat.distance, flat.normal), beyond(2)});
      }
    }
  }

  /// Returns the distance to the intersection of some solids whose surfaces meet at right angles.
  template <int N>
  NUPHAR_INLINE static WithGradient intersection(Vec<WithGradient, N> const& distances) {
    WithGradient const farthest = max<N>([&](auto k) { return distances[k]; });
    // The nearest point lies on an edge only beyond two of the surfaces.
    if (sum<N>([&](auto k) { return int{distances[k].value > 0}; }) < 2) return farthest;
    return norm(vec<N>([&](auto k) { return max(distances[k], 0.0); }));
  }
};

}  // namespace nuphar::detail
