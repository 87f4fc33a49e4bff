// The derivatives of a wall by the variables that a program's shapes and motions carry.
#pragma once

#include "nuphar/motion/scene.hpp"

namespace nuphar::detail {

template <class G>
struct SlopedWall {
  G distance;
  Vec<G, 3> normal;
  Vec<G, 3> arm;
};

/// The wall found at x. Its values stay as they are, so that a run in dual numbers is the same run.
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
      auto const d = by_differences(
          local, step, [&](Vec<G, 3> const& y) { return scene.code.custom(piece.body, y); });
      G const slope = piece.sign * norm(resized<3>(d));
      if (!(abs(slope) > 1e-30)) return result;
      result.distance.slope = (d[3] / slope).slope;
      normal = resized<3>(d) / slope;
    } else {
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
