// Makes the poses of the bodies available to kernels, together with the shapes and the motions that
// a user's program defines.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "nuphar/core/chain.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/motion/pose.hpp"

namespace nuphar::detail {

/// The distance functions of a user's program. Each takes D coordinates of type G, and is stored in
/// the chain with the index of its body.
template <class G, int D, class Chain>
struct CustomShapes {
  Chain chain;

  /// Returns the signed distance of a body's shape at x. It has derivatives only if S is a Dual.
  template <class S>
  NUPHAR_INLINE S operator()(int body, Vec<S, 3> const& x) const {
    G distance = 0;
    chain.each([&](int id, auto const& closure) {
      if (id == body) distance = closure(converted<G>(resized<D>(x)));
    });
    if constexpr (is_dual<S>) {
      return distance;
    } else {
      return value_of(distance);
    }
  }
};

/// The motions that a user's program prescribes as functions of time, by the index of the body.
template <class G>
using CustomMotions = std::map<int, std::function<Motion<G>(double)>>;

/// Keeps the poses of all bodies in memory that kernels can read. Their type of number G may carry
/// derivatives.
template <class G>
class PoseStore {
 public:
  explicit PoseStore(CustomMotions<G> motions) : motions_(std::move(motions)) {}

  PoseOf<G> const* data() const { return poses_.data(); }

  /// Stores these poses, with derivatives of zero. If `span` is given, the bodies that a user's
  /// program moves get their poses from its motions instead, with their derivatives. Such a pose is
  /// that of the time span[0], with the mean accelerations since the time span[1].
  void set(std::vector<Pose> const& poses, std::optional<Vec<double, 2>> const& span = {}) {
    auto const lifted = converted<G, double, 3>;
    std::vector<PoseOf<G>> copies;
    copies.reserve(poses.size());
    for (Pose const& p : poses) {
      copies.push_back({lifted(p.position), lifted(p.angles),
                        vec<3>([&](auto j) { return lifted(p.axes[j]); }), lifted(p.velocity),
                        lifted(p.spin), lifted(p.acceleration), lifted(p.spin_rate)});
    }
    for (auto const& [body, motion] : motions_) {
      if (span) copies[body] = pose_at<G>(motion, (*span)[0], (*span)[1]);
    }
    upload(poses_, "bodies", copies);
  }

 private:
  CustomMotions<G> motions_;
  Buffer<PoseOf<G>> poses_;
};

}  // namespace nuphar::detail
