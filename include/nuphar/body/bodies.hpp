#pragma once

#include <map>

#include "nuphar/body/body.hpp"
#include "nuphar/core/chain.hpp"
#include "nuphar/expr/program_store.hpp"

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

/// Keeps what kernels see of the bodies up to date with their motions. The scene has plain values;
/// the poses are of type G, which may carry derivatives.
template <class G, class Shapes>
class Bodies {
 public:
  Bodies(Grid<3> const& grid, std::vector<Body> bodies, Shapes const& shapes,
         CustomMotions<G> motions, double t)
      : grid_(grid), bodies_(std::move(bodies)), shapes_(shapes), motions_(std::move(motions)) {
    for (Body const& body : bodies_) {
      solids_.push_back(body.solid(grid, programs_.add(body.distance), t));
      moves_ = moves_ || body.moves();
    }
  }

  bool moves() const { return moves_; }
  int size() const { return static_cast<int>(bodies_.size()); }
  Scene<Shapes> scene() const { return {grid_, solids_copy_.data(), size(), shapes_}; }
  PoseOf<G> const* poses() const { return poses_.data(); }

  /// Places the bodies at time t, with their mean accelerations since the time `since`.
  void move_to(double t, double since) {
    std::vector<PoseOf<G>> poses;
    for (int n = 0; n < size(); ++n) {
      auto const motion = [&](double when) {
        return motions_.contains(n) ? motions_.at(n)(when)
                                    : changed<G>(bodies_[n].motion(when), converted<G, double, 3>);
      };
      poses.push_back(pose_at<G>(motion, t, since));
      solids_[n].pose = bodies_[n].pose(t);
    }
    upload(solids_copy_, "bodies", solids_);
    upload(poses_, "bodies", poses);
  }

 private:
  Grid<3> grid_;
  std::vector<Body> bodies_;
  Shapes shapes_;
  CustomMotions<G> motions_;
  ProgramStore programs_;
  std::vector<Solid> solids_;
  Buffer<Solid> solids_copy_;
  Buffer<PoseOf<G>> poses_;
  bool moves_ = false;
};

}  // namespace nuphar::detail
