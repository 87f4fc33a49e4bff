// All the bodies of a run as the host moves them: as prescribed, or by the forces on them.
#pragma once

#include <set>

#include "nuphar/core/record.hpp"
#include "nuphar/motion/contacts.hpp"
#include "nuphar/motion/load.hpp"

namespace nuphar::detail {

class BodySystem {
 public:
  /// Gives the loads of a step in fluid at rest, for some velocities and accelerations.
  using Response = std::function<std::vector<Load>(std::vector<Pose> const&)>;

  /// Places the bodies at time t, with their accelerations over the coming step. They must
  /// outlive it.
  BodySystem(Grid<3> const& grid, int dimensions, std::vector<Body> const& bodies,
             std::vector<BodySize> const& sizes, Surroundings const& around, double t, double dt);

  Arrangement const& arrangement() const { return arrangement_; }
  std::vector<Pose> const& poses() const { return poses_; }
  bool moves() const { return moves_; }
  bool deforms() const { return deforms_; }
  /// Whether the solid may gain or lose volume, as it also does where moving bodies overlap.
  bool dilates() const { return deforms_ || (moves_ && bodies_.size() > 1); }
  bool has_free_bodies() const { return !members_.empty(); }

  void measure_added_mass(double dt, Response const& response);

  /// Gives the free bodies their first accelerations, from the loads that they have without any.
  void release(double dt, std::vector<Load> const& loads);

  /// `loads` are those of the last step.
  void advance(double t, std::vector<Load> const& loads);

  void serialize(Record& record);

 private:
  struct Member {
    int index;
    FreeBody body;
    double reach;
    std::vector<Vec3> outline;  ///< In its own axes.
  };

  std::vector<Contact> contacts() const;
  void plan(double t, std::vector<Load> const& loads);

  std::vector<Body> const& bodies_;
  Surroundings around_;
  double time_;
  bool moves_ = false;
  bool deforms_ = false;
  Arrangement arrangement_;
  std::vector<Pose> poses_;
  std::vector<Member> members_;
  std::set<std::pair<int, int>> joints_;  ///< Pairs that do not repel each other.
};

}  // namespace nuphar::detail
