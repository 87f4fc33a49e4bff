// Shapes as signed distances, negative inside. They are all 3D: a 2D case sees the plane z = 0.
#pragma once

#include "nuphar/expr/program.hpp"

namespace nuphar::detail {

struct Shape {
  enum class Kind { sphere, box, cylinder, formula };

  Kind kind = Kind::sphere;
  Vec3 half{};      ///< Half of its extent along each axis, which may be infinite.
  int axis = 2;     ///< Of a cylinder.
  Program formula;  ///< Of Kind::formula. It need not be a true distance.

  /// The distance at x, in the shape's own axes.
  template <class S>
  NUPHAR_INLINE S operator()(Vec<S, 3> const& x) const {
    auto const beyond = [&](int j) { return abs(x[j]) - half[j]; };
    switch (kind) {
      case Kind::sphere: return norm(x) - half[0];
      case Kind::box: return intersection(vec<3>(beyond));
      case Kind::cylinder: {
        auto const across = vec<3>([&](auto j) { return j == axis ? S(0.0) : x[j]; });
        return intersection(Vec<S, 2>{norm(across) - half[(axis + 1) % 3], beyond(axis)});
      }
      default: return formula(x, 0.0);
    }
  }

 private:
  /// The distance to what lies inside all of some surfaces that meet at right angles.
  template <class S, int N>
  NUPHAR_INLINE static S intersection(Vec<S, N> const& distances) {
    S farthest = distances[0];
    for (int k = 1; k < N; ++k) farthest = max(farthest, distances[k]);
    if (value_of(farthest) <= 0) return farthest;
    return norm(vec<N>([&](auto k) { return max(distances[k], S(0.0)); }));
  }
};

}  // namespace nuphar::detail
