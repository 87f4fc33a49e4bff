// Estimates how well the grid resolves the boundary layer on each wall, from the case alone.
// docs/validation.md has the rules.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "output/scales.hpp"

namespace nuphar::detail {

/// The numbers are NaN if the fluid has no viscosity, or if the case tells nothing of its speed.
struct BoundaryLayer {
  double cells = NAN;   ///< Its thickness, in the cells at the wall.
  double y_plus = NAN;  ///< The width of one such cell, in wall units.
  std::string warning;  ///< It is empty if the grid can give the force on the wall.

  /// Gives a phrase that starts with a comma, or an empty text if nothing is known.
  std::string describe() const;

  /// Adds its numbers to the object of a body or a wall.
  void add_to(nlohmann::ordered_json& object) const;
};

struct BoundaryLayers {
  std::vector<BoundaryLayer> bodies;
  std::vector<std::pair<std::string, BoundaryLayer>> walls;  ///< Sides, with their names.

  /// Gives an object with an entry for each side that is a wall.
  nlohmann::ordered_json walls_as_json() const;
};

BoundaryLayers boundary_layers(Setup const& setup, Survey const& survey, Scales const& scales);

}  // namespace nuphar::detail
