#pragma once

#include "nuphar/body/body.hpp"
#include "nuphar/expr/program_store.hpp"

namespace nuphar::detail {

/// Keeps the scene that kernels see up to date with the bodies' motions.
class Bodies {
 public:
  Bodies(Grid<3> const& grid, std::vector<Body> bodies, double t)
      : grid_(grid), bodies_(std::move(bodies)) {
    for (Body const& body : bodies_) {
      solids_.push_back(body.solid(grid, programs_.add(body.distance), t));
      moves_ = moves_ || body.moves();
    }
  }

  bool moves() const { return moves_; }
  int size() const { return static_cast<int>(bodies_.size()); }
  Scene scene() const { return {grid_, copy_.data(), size()}; }

  /// Places the bodies at time t, with their mean accelerations since the time `since`.
  void move_to(double t, double since) {
    for (int body = 0; body < size(); ++body) solids_[body].pose = bodies_[body].pose(t, since);
    upload(copy_, "bodies", solids_);
  }

 private:
  Grid<3> grid_;
  std::vector<Body> bodies_;
  ProgramStore programs_;
  std::vector<Solid> solids_;
  Buffer<Solid> copy_;
  bool moves_ = false;
};

}  // namespace nuphar::detail
