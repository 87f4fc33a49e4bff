// Shapes as signed distances, negative inside. They are all 3D: a 2D case sees the plane z = 0.
#pragma once

#include "nuphar/expr/program.hpp"

namespace nuphar::detail {

struct Shape {
  enum class Kind { sphere, box, cylinder, formula, custom };

  Kind kind = Kind::sphere;
  Vec3 half{};      ///< Half of its extent along each axis, which may be infinite.
  int axis = 2;     ///< Of a cylinder.
  Program formula;  ///< Of Kind::formula. It need not be a true distance.

  /// Whether its size is unknown, and its distance only a rough one.
  NUPHAR_INLINE bool is_free_form() const { return kind >= Kind::formula; }

  /// The distance at x, in the shape's own axes. A custom one has its closure elsewhere.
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
    S const farthest = max<N>([&](auto k) { return distances[k]; });
    if (value_of(farthest) <= 0) return farthest;
    return norm(vec<N>([&](auto k) { return max(distances[k], S(0.0)); }));
  }
};

}  // namespace nuphar::detail
