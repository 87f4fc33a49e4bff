// Examines a setup before it is solved. This finds the sizes of the bodies, the speeds that limit
// the time step, and mistakes in the case.
#pragma once

#include "nuphar/flow/refinement.hpp"
#include "nuphar/immersed/solid_mask.hpp"

namespace nuphar::detail {

/// What is known of a flow before its first step. It is found by sampling the case's formulas in
/// space and time.
struct Survey {
  Refinement refinement;
  std::vector<BodySize> bodies;  ///< The size of each body at the start.
  std::vector<BandSize> bands;   ///< The size of each patch's band at the start.
  std::vector<PortShape> ports;
  /// The velocity averaged over the area of all inflows, each taken at the time when it is fastest.
  Vec3 inflow{};
  double inflow_speed = 0;  ///< The speed, averaged in the same way.
  double inflow_area = 0;   ///< The open area of the inflows, or else that of the main inlet port.
  double pressure_datum = 0;
  double longest_step = infinity;  ///< An implicit step of this length follows the quickest drive.
  // Each of the remaining members is the largest value of its kind in the domain and in the run.
  double fall = 0;              ///< The acceleration of a free body under gravity.
  double spring_frequency = 0;  ///< The angular frequency of a free body on its springs.
  double wall_speed = 0;        ///< The speed of a side that is a moving wall.
  double body_speed = 0;        ///< The speed of a body's walls; for a free body, at the start.
  double initial_speed = 0;     ///< The speed of the initial velocity, or the size of its noise.
  double side_speed = 0;    ///< |u| + |v| + |w| for the velocity that is given on a side or a port.
  double acceleration = 0;  ///< The same sum for the components of `fluid.acceleration`.
  double initial_flow_speed = 0;  ///< The speed of the initial velocity, without its noise.

  /// Gives the share of the domain that the bodies leave to the fluid at the start.
  double fluid_share(Setup const& setup) const;
};

/// Surveys a setup. It throws a KeyError if a formula is not finite, if an inflow has no way out,
/// or if a body moves in a way that the fluid cannot follow.
Survey survey(Setup const& setup, Refinement const& refinement);

/// Throws a KeyError if a body's prescribed motion is not finite, and otherwise plans the boxes.
Refinement plan_refinement(Setup const& setup);

}  // namespace nuphar::detail
