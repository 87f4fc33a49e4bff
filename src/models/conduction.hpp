// How a scalar passes through walls by conduction alone: the heat that walls and bodies give, and
// the conductances of the implicit problem. docs/method.md describes both.
//
// Heat is the rate at which a cell full of fluid would change its value.
#pragma once

#include "models/transport.hpp"

namespace nuphar::detail {

/// The ports that lie on the sides of the domain.
struct SidePorts {
  PortShape const* shapes = nullptr;
  int count = 0;  ///< It is zero unless there are any.

  /// Gives the number of the port at a point of a side, or -1.
  NUPHAR_INLINE int at(int side, Vec3 const& x, double spacing) const {
    for (int n = 0; n < count; ++n) {
      if (shapes[n].side == side && shapes[n].profile(x, spacing) > 0) return n;
    }
    return -1;
  }
};

template <class T, int D>
struct Conduction {
  Insulation<T, D> walls;
  BoxWeights<T, D> box;
  Vec<FixedValue, 6> side_fluxes;
  Vec<bool, 6> passable;  ///< The sides that fluid crosses. Their values do not hold for solids.
  SidePorts ports;
  double capacity;  ///< That of the fluid.

  /// Gives the body that conducts at the centre of a cell, or null.
  NUPHAR_INLINE ScalarBody const* conductor(Index<D> const& I) const {
    Centre<T, D> const centre = walls.centre(I);
    return centre.distance <= 0 && walls.bodies[centre.body].conducts() ? walls.bodies + centre.body
                                                                        : nullptr;
  }

  /// Gives the share of a face on a side through which the side's condition acts.
  NUPHAR_INLINE T side_share(Index<D> const& I, int j) const {
    T const open = walls.band.open(I, j);
    bool const conducts = open < 1 && walls.bodies[walls.band.nearest(I, j).body].conducts();
    return conducts && !passable[2 * j + int{index_along(I, j) > 0}] ? 1 : open;
  }

  /// Gives the conductance of a face, over that of the fluid.
  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    Index<D> const below = I - delta(j);
    if (box(I, j) != 1) {
      ScalarBody const* const solid = conductor(index_along(I, j) > 0 ? below : I);
      if (solid == nullptr) return box(I, j) * side_share(I, j);
      return passable[2 * j + int{index_along(I, j) > 0}] ? 0 : box(I, j) * T(solid->conductivity);
    }
    if (!walls.is_in_band(I) || walls.band.distance(I, j) >= wall_reach) return 1;
    ScalarBody const& body = walls.bodies[walls.band.nearest(I, j).body];
    if (!body.conducts()) return walls.share(I, j);
    Centre<T, D> const a = walls.centre(below);
    Centre<T, D> const b = walls.centre(I);
    auto const own = [&](Centre<T, D> const& centre) {
      ScalarBody const& holder = walls.bodies[centre.body];
      return centre.distance > 0 ? T(1) : T((holder.conducts() ? holder : body).conductivity);
    };
    // Between two centres, the materials conduct in series.
    bool const crosses = (a.distance > 0) != (b.distance > 0);
    T const share = crosses ? a.distance / (a.distance - b.distance) : T(0.5);
    T const series = 1 / (share / own(a) + (1 - share) / own(b));
    T const other = a.distance > 0 ? T(body.conductivity) : T(1);
    if (crosses || series <= other) return series;
    // Along the wall, the last row of the better conductor stands for all of it up to the wall.
    T const depth = abs(a.distance + b.distance) / 2;
    T const across =
        max<D>([&](auto k) { return k == j ? T(0) : abs(a.normal[k] + b.normal[k]) / 2; });
    if (min(abs(a.distance), abs(b.distance)) >= across) return series;
    return series + (series - other) * min(depth / across - T(0.5), T(1));
  }

  /// Gives the heat from a flux on a body, for a cell in the band.
  NUPHAR_INLINE double from_flux(Index<D> const& I, ScalarBody const& body, double t) const {
    auto const& open = walls.band.open;
    T const area = norm(vec<D>([&](auto j) { return open(I + delta(j), j) - open(I, j); }));
    if (area == 0 || walls.port_of(I) >= 0) return 0;
    return area / walls.grid.spacing / capacity * body.value(resized<3>(walls.grid.centre(I)), t);
  }

  /// Gives the heat from a flux on a side, for a cell next to it.
  NUPHAR_INLINE double from_side(Index<D> const& I, int side, double t) const {
    int const j = side / 2;
    Index<D> const face = I + side % 2 * delta(j);
    Vec3 const x = resized<3>(walls.grid.face(face, j));
    double const h = walls.grid.spacing;
    if (ports.at(side, x, h) >= 0) return 0;
    return side_share(face, j) / h / capacity * side_fluxes[side].value(x, t);
  }

  /// Gives the heat that the sides and the bodies give cell I.
  NUPHAR_INLINE T heat(Index<D> const& I, double t) const {
    double total = 0;
    for (int side = 0; side < 2 * D; ++side) {
      if (side_fluxes[side].fixed && I[side / 2] == side % 2 * (walls.grid.size[side / 2] - 1))
        total += from_side(I, side, t);
    }
    Centre<T, D> const centre = walls.centre(I);
    if (centre.distance >= wall_reach) return T(total);
    ScalarBody const& body = walls.bodies[centre.body];
    if (body.has_flux) total += from_flux(I, body, t);
    if (body.conducts() && centre.distance <= 0)
      total += body.value(Vec3{}, t) / body.volume / capacity;
    return T(total);
  }

  /// Whether cell I lies within a body that has a fixed value.
  NUPHAR_INLINE bool is_held(Index<D> const& I) const {
    Centre<T, D> const centre = walls.centre(I);
    return centre.open == 0 && walls.is_drawn(I, centre);
  }

  /// Gives the sum of the conductances times the differences, from cell I to the cells next to it.
  /// What a side gives to a body that conducts is part of what the body gives to the fluid.
  NUPHAR_INLINE double outflow(Field<T, D> const& c, Index<D> const& I) const {
    bool const with_sides = conductor(I) == nullptr;
    return -divergence(
        [&](Index<D> const& J, int j) {
          return with_sides || box(J, j) == 1 ? double{(*this)(J, j)} * gradient(c, J, j) : 0.0;
        },
        I);
  }
};

}  // namespace nuphar::detail
