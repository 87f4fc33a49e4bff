// Where free bodies meet other bodies and the sides of the domain, and what keeps them apart.
#pragma once

#include "nuphar/motion/arrangement.hpp"
#include "nuphar/motion/free_body.hpp"

namespace nuphar::detail {

/// A place at which a free body is near something.
struct Contact {
  static constexpr int side = -1;

  int body;
  int other;  ///< Another body, or `side`.
  double gap;
  /// A unit of impulse that parts them, as a force and a moment on each.
  Vec6 on_body;
  Vec6 on_other{};
  double deformation_speed = 0;  ///< At which the other's change of shape narrows the gap.
};

/// The contacts of one body, whose outline is in its own axes.
std::vector<Contact> find_contacts(Arrangement const& arrangement, std::vector<Body> const& bodies,
                                   int body, std::vector<Vec3> const& outline,
                                   Surroundings const& around);

/// Pushes the free bodies, which are null among the rest, until no plan closes a gap. `poses` has
/// the velocities of the rest.
void keep_apart(std::vector<Contact> const& contacts, std::vector<FreeBody*> const& free,
                std::vector<Pose> const& poses, double spacing, double dt);

}  // namespace nuphar::detail
