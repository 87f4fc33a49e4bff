#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// The longest stable step. It looks ahead at what drives the flow, so that a step from rest
/// allows for the speed that bodies, walls and accelerations are about to give it.
class StepLimit {
 public:
  StepLimit(Setup const& setup, Survey const& survey);

  /// The speed at which viscosity counts against a step.
  double viscous_speed() const { return viscous_speed_; }

  /// The limit at time t, up to `longest`, when fluid leaves cells at `outgoing_speed`.
  double operator()(double t, double outgoing_speed, double longest) const;

 private:
  /// A formula that changes in time, at one place.
  struct Gauge {
    Formula3 const* formula;
    Vec3 place;
  };

  /// The most that a speed can rise over dt.
  double gain(double t, double dt) const;

  Setup const& setup_;
  std::vector<BodySize> sizes_;
  double viscous_speed_;
  double side_speed_ = 0;  ///< This and the next are the largest that do not change in time.
  double acceleration_ = 0;
  std::vector<Gauge> velocities_;
  std::vector<Gauge> accelerations_;
};

}  // namespace nuphar::detail
