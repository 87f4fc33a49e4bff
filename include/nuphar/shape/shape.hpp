// A shape as a case describes it: a primitive, or a combination of shapes.
#pragma once

#include <memory>

#include "nuphar/expr/formula.hpp"
#include "nuphar/shape/mesh_shape.hpp"
#include "nuphar/shape/primitive.hpp"

namespace nuphar::detail {

enum class Combination { none, unite, intersect, subtract };

/// The most levels of shapes within shapes.
inline constexpr int most_nesting = 12;

/// A change from the coordinates around a shape to its own: a map, or else a shift and a turn.
struct Placement {
  Mat3 axes = identity3;
  Vec3 origin{};
  std::shared_ptr<Formula3 const> map;
};

/// A box around one that lies behind these placements. It is endless if they have a map.
Box placed(Box box, std::vector<Placement> const& placements);

struct Shape {
  Primitive primitive;  ///< Without its views of the next three.
  Formula distance;
  std::shared_ptr<Polygon const> polygon;
  std::shared_ptr<MeshShape const> mesh;
  Combination combination = Combination::none;
  std::vector<Shape> parts;
  std::vector<Placement> placements;  ///< In the order in which a point passes them.
  double chord = 0;                   ///< Of an airfoil.

  /// Adds placements that put it at a position and a rotation, which may depend on t.
  void place(Formula3 const& position, Formula3 const& rotation);

  /// Whether it changes with time.
  bool deforms() const;

  /// Whether it is a primitive that just fills the box of its `half`.
  bool is_plain() const {
    return parts.empty() && placements.empty() && primitive.kind < Primitive::Kind::polygon;
  }

  /// Whether it is a primitive whose box is known.
  bool is_simple() const {
    return parts.empty() && placements.empty() && primitive.kind < Primitive::Kind::formula;
  }

  /// A box around it, before its placements or after. It is endless where that is not known.
  Box own_box() const;
  Box box() const { return placed(own_box(), placements); }
};

}  // namespace nuphar::detail
