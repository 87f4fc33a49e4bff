// A shape as a case describes it: a primitive, or a combination of shapes.
#pragma once

#include <memory>
#include <optional>

#include "nuphar/expr/formula.hpp"
#include "nuphar/shape/mesh_shape.hpp"
#include "nuphar/shape/primitive.hpp"

namespace nuphar::detail {

enum class Combination { none, unite, intersect, subtract };

/// Shapes may be nested within each other up to this depth.
inline constexpr int most_nesting = 12;

/// A transformation from the coordinates around a shape to the shape's own. It is the map if there
/// is one, and otherwise a translation and a rotation.
struct Placement {
  Mat3 axes = identity3;
  Vec3 origin{};
  std::shared_ptr<Formula3 const> map;
};

/// Converts a bounding box from a shape's own coordinates to those around its placements. The
/// result is infinite if a placement has a map.
Box placed(Box box, std::vector<Placement> const& placements);

struct Shape {
  Primitive primitive;  ///< Arrangement fills in its views of the next four members.
  Formula distance;
  std::shared_ptr<Polygon const> polygon;
  std::shared_ptr<MeshShape const> mesh;
  std::shared_ptr<VoxelShape const> voxels;
  Combination combination = Combination::none;
  std::vector<Shape> parts;
  std::vector<Placement> placements;  ///< They are applied to a point in this order.
  double chord = 0;                   ///< This is zero unless the shape is an airfoil.
  /// A mesh or a scan may have been extended beyond the domain along some of the domain's axes. For
  /// each of those, this is the offset from the body's origin to the middle of the part that
  /// counts. If the axis is periodic, that part is one period long, and the rest does not wrap
  /// around.
  std::array<std::optional<double>, 3> extended_about;

  /// Adds placements that put the shape at a position and a rotation, which may depend on t.
  void place(Formula3 const& position, Formula3 const& rotation);

  /// Returns whether the shape changes with time.
  bool deforms() const;

  /// Returns whether the shape is a single primitive whose bounding box is given by `half`.
  bool is_plain() const {
    return parts.empty() && placements.empty() && primitive.kind < Primitive::Kind::polygon;
  }

  /// Returns whether the shape is a single primitive whose bounding box is known and tight.
  bool is_simple() const {
    return parts.empty() && placements.empty() && primitive.kind < Primitive::Kind::formula &&
           extended_about == decltype(extended_about){};
  }

  /// These return its bounding box, in its own coordinates and in those around it. The box is
  /// infinite where it is not known.
  Box own_box() const;
  Box box() const { return placed(own_box(), placements); }
};

}  // namespace nuphar::detail
