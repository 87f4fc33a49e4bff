// A rigid body that the fluid, gravity and springs move. docs/method.md derives its step.
#pragma once

#include "nuphar/motion/body.hpp"
#include "nuphar/shape/ruler.hpp"

namespace nuphar::detail {

using Mat6 = Mat<double, 6>;

/// What free bodies move in.
struct Surroundings {
  double density = 1;
  Vec3 gravity{};
  Vec<Vec<bool, 2>, 3> shut{};  ///< The low and high sides that they cannot pass.
};

class FreeBody {
 public:
  /// The body has dynamics, and must outlive this.
  FreeBody(Body const& body, BodySize const& size, Surroundings const& around, double t);

  Pose const& pose() const { return pose_; }

  /// Its own mass, and the most that the fluid adds along an axis.
  double total_mass() const {
    return mass_ + excess_ * max<3>([&](auto j) { return added_mass_[j][j]; });
  }

  /// The most that gravity can speed it up, and the angular frequency of its stiffest spring.
  double fall() const;
  double frequency() const;

  /// Whether the next function needs this column.
  bool needs_added_mass(int freedom) const;
  /// Takes the fluid's resistance to each unit of acceleration, at the present pose.
  void set_added_mass(Mat6 const& measured);

  // A step is a plan, any pushes, and its end.

  /// Finds the velocity at time t, from the fluid's force and moment over the last step.
  void plan(double t, Vec6 const& load);
  Vec6 planned_velocity() const { return dot(next_rates_, basis_); }
  /// What an impulse would add to the planned velocity.
  Vec6 response(Vec6 const& impulse) const { return dot(multiply(mobility_, impulse), basis_); }
  void push(Vec6 const& impulse) { next_rates_ += multiply(mobility_, impulse); }
  /// Takes the planned accelerations, and stays where it is.
  void accelerate();
  /// Takes the whole step.
  void move();

  /// All that lasts from one step to the next.
  void serialize(auto& record) {
    record(time_, pose_, rates_, added_mass_, excess_, swings_, last_change_);
  }

 private:
  Pose planned_pose(double share) const;
  Mat6 basis(Vec3 const& angles) const;
  Mat6 own_mass(Mat3 const& axes) const;
  void watch_for_ringing(Vec6 const& change);

  Body const& body_;
  Dynamics const& dynamics_;
  Vec3 gravity_;
  double mass_;
  double displaced_;
  // The next four are in the body's axes.
  Vec3 centre_of_mass_;
  Vec3 centroid_;
  Mat3 inertia_;
  Mat6 added_mass_{};
  /// Whether it turns freely every way. Its rates of turning are then about the domain's axes,
  /// which never lock, and are otherwise those of its three angles.
  bool tumbles_;

  double time_;
  Pose pose_;
  Vec6 start_;  ///< Where its springs are at rest.
  Vec6 rates_;

  double next_time_ = 0;
  double dt_ = 0;
  Motion<double> prescribed_;
  Vec6 next_rates_{};
  Mat6 basis_{};
  Mat6 mobility_{};

  double excess_ = 1;  ///< A factor on the added mass, which grows while the coupling rings.
  int swings_ = 0;
  Vec6 last_change_{};
};

}  // namespace nuphar::detail
