// Differentiates the geometry of a wall with respect to the variables on which the shapes and the
// motions of a user's program depend. A run in dual numbers needs these derivatives.
#pragma once

#include "nuphar/motion/scene.hpp"

namespace nuphar::detail {

/// The distance, the normal and the arm of a Wall, in a type of number G that may carry
/// derivatives.
template <class G>
struct SlopedWall {
  G distance;
  Vec<G, 3> normal;
  Vec<G, 3> arm;
};

/// Adds derivatives to the `wall` that the scene found for the point x. `pose` is the pose of the
/// wall's body, with its derivatives. The values are left exactly as they are, so that a run in
/// dual numbers computes the same flow as a run in plain ones.
template <class G, class Custom>
NUPHAR_INLINE SlopedWall<G> with_slopes(Scene<Custom> const& scene, Wall const& wall, Vec3 const& x,
                                        PoseOf<G> const& pose) {
  SlopedWall<G> result{wall.distance, converted<G>(wall.normal), converted<G>(wall.arm)};
  if constexpr (is_dual<G>) {
    Piece const& piece = scene.pieces[wall.piece];
    double const step = 1e-4 * scene.grid.spacing;
    result.arm -= pose.position - values_of(pose.position);
    Vec<G, 3> const local = pose.to_body(result.arm + wall.shift);
    Vec<G, 3> normal = converted<G>(multiply(piece.axes, wall.normal));
    if (scene.code.terms[wall.term].primitive.kind == Primitive::Kind::custom) {
      // A distance function from the user's program can be evaluated in dual numbers directly.
      auto const d = by_differences(
          local, step, [&](Vec<G, 3> const& y) { return scene.code.custom(piece.body, y); });
      G const slope = piece.sign * norm(resized<3>(d));
      if (!(abs(slope) > 1e-30)) return result;
      result.distance.slope = (d[3] / slope).slope;
      normal = resized<3>(d) / slope;
    } else {
      // Any other shape depends on a variable only through its body's pose. The wall is differenced
      // along the direction in which that variable moves the point relative to the body.
      for (int k = 0; k < Number<G>::slopes; ++k) {
        Vec3 const move = dot(vec<3>([&](auto j) { return local[j].slope[k]; }), piece.axes);
        if (norm(move) == 0) continue;
        double const by = step / norm(move);
        Wall const ahead = scene.wall_of(wall.piece, x + wall.shift + by * move);
        Wall const behind = scene.wall_of(wall.piece, x + wall.shift - by * move);
        result.distance.slope[k] = (ahead.distance - behind.distance) / (2 * by);
        Vec3 const turn = multiply(piece.axes, ahead.normal - behind.normal) / (2 * by);
        for (int j = 0; j < 3; ++j) normal[j].slope[k] = turn[j];
      }
    }
    for (int j = 0; j < 3; ++j) result.normal[j].slope = pose.to_domain(normal)[j].slope;
  }
  return result;
}

}  // namespace nuphar::detail
