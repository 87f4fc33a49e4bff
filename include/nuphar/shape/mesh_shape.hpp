#pragma once

#include <mutex>

#include "nuphar/shape/distance_grid.hpp"
#include "nuphar/shape/mesh.hpp"

namespace nuphar::detail {

/// A repaired mesh as a shape: the solid that it encloses, or a shell of some thickness around it.
class MeshShape {
 public:
  MeshShape(Mesh mesh, MeshReport const& report, double thickness)
      : mesh_(std::move(mesh)), report_(report), thickness_(thickness) {}

  MeshReport const& report() const { return report_; }
  Box box() const { return report_.box.grown(thickness_ / 2); }

  /// Notes that the shape will be used on cells of this width, in its own units.
  void expect(double spacing) {
    finest_ = min(finest_, spacing);
    coarsest_ = max(coarsest_, spacing);
  }

  /// The first call samples the distance. The view holds for as long as this shape lives.
  DistanceGrid const& distances() const {
    std::call_once(sampled_, [this] { sample(); });
    return grid_;
  }

 private:
  void sample() const;

  Mesh mesh_;
  MeshReport report_;
  double thickness_;
  double finest_ = infinity;
  double coarsest_ = 0;
  mutable std::once_flag sampled_;
  mutable DistanceGrid grid_;
  mutable std::vector<DistanceSample> samples_;
  mutable std::vector<int> slots_;
};

}  // namespace nuphar::detail
