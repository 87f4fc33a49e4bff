// Lays out the domain and the refined boxes of a wind tunnel along x, with z up.
#pragma once

#include "cli/silhouette.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

struct Tunnel {
  Grid<3> grid;
  std::vector<Refine> boxes;  ///< The finest comes first.
  double finest_spacing;
  double cells;  ///< The number on all levels.
};

/// Gives the length by which a body's wake is measured. That is the root of its frontal area,
/// unless the body is very slender.
double girth_of(Silhouette const& body);

/// Gives the tunnel with the finest cells at the body that has at most so many cells in all. With
/// `ground`, its floor is the plane z = 0. Throws an Error if the cells are too few.
Tunnel plan_tunnel(Silhouette const& body, bool ground, double most_cells);

}  // namespace nuphar::detail
