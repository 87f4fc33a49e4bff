// The shapes and the motions of bodies as kernels get them, with those of a program in their place.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "nuphar/core/chain.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/motion/pose.hpp"

namespace nuphar::detail {

/// A program's distance functions, which take D coordinates of type G, each with its body's number.
template <class G, int D, class Chain>
struct CustomShapes {
  Chain chain;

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

/// A program's motions, by body.
template <class G>
using CustomMotions = std::map<int, std::function<Motion<G>(double)>>;

/// The poses of all bodies for kernels. Their type G may carry derivatives.
template <class G>
class PoseStore {
 public:
  explicit PoseStore(CustomMotions<G> motions) : motions_(std::move(motions)) {}

  PoseOf<G> const* data() const { return poses_.data(); }

  /// Copies these poses. With a `span`, a program's motions replace theirs, at the first of its
  /// times and with the mean accelerations since the second.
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
