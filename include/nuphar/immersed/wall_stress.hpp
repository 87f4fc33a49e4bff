// The wall model at bodies. It samples the flow a little further from the wall, takes the wall's
// stress from the law of the wall, and spreads it over the nearest fluid. docs/method.md has more.
#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/shape/wall_law.hpp"
#include "nuphar/stencil/interpolation.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

/// Gives the share of a wall's stress that a unit volume of fluid takes at this distance in cells.
/// The shares add up to 1 along the normal.
template <class T>
NUPHAR_INLINE T layer_share(T const& distance) {
  return clamp(T(wall_reach) - distance, T(0), T(1)) / T(wall_reach - 0.5);
}

/// A point that lies further from a wall than some face or cell does, but within reach of the
/// ghosts.
template <class T, int D>
struct SamplePoint {
  static constexpr double ahead = 1.5;  ///< How many cells further from the wall the point lies.

  Index<D> I;
  Vec<T, D> normal;
  Vec<T, D> offset;  ///< It leads from the centre of cell I to the point, and is in cells.
  T height;          ///< The point's distance from the wall, in cells.

  /// Starts from face (I, j), or from the centre of the cell if j is negative.
  NUPHAR_INLINE SamplePoint(Grid<D> const& grid, Index<D> const& cell, int j, T distance,
                            Vec<T, D> const& out)
      : I(cell), normal(out) {
    auto const start = vec<D>([&](auto k) { return T(k == j ? -0.5 : 0); });
    offset = vec<D>([&](auto k) {
      T const reached = start[k] + T(ahead) * normal[k];
      return grid.periodic[k] ? reached : clamp(reached, T(-I[k]), T(grid.size[k] - 1 - I[k]));
    });
    height = max(distance + dot(offset - start, normal), T(0.5));
  }

  /// Interpolates f(J), which lies on the faces of axis j, or at the centres if j is negative.
  NUPHAR_INLINE T value(auto const& f, int j) const {
    auto const at = vec<D>([&](auto k) { return offset[k] + T(k == j ? 0.5 : 0); });
    auto const below =
        vec<D>([&](auto k) { return clamp(static_cast<int>(at[k] + 2) - 2, -2, 1); });
    auto const corners = vec<(1 << D)>(
        [&](auto bits) { return f(I + below + vec<D>([&](auto k) { return bits >> k & 1; })); });
    return blended<0>(corners, at - converted<T>(below));
  }

  /// Gives the speed of the fluid along a wall that has this velocity.
  NUPHAR_INLINE T speed(FaceField<T, D> const& u, Vec<T, D> const& wall) const {
    auto const slip = vec<D>(
        [&](auto k) { return value([&](Index<D> const& J) { return u(J, k); }, k) - wall[k]; });
    return norm(slip - dot(slip, normal) * normal) / min((1 + height) / 2, T(1));
  }
};

/// Gives the rate at which a modelled wall draws face (I, j) to its own velocity. `no_slip` is that
/// rate without the model.
template <class T, int D>
NUPHAR_INLINE T modelled_friction(Band<T, D> const& band, Grid<D> const& grid,
                                  FaceField<T, D> const& u, Index<D> const& I, int j, T nu,
                                  T no_slip) {
  T const h = T(grid.spacing);
  T const distance = band.distance(I, j);
  Vec<T, D> const body = band.velocity(I, j);
  SamplePoint<T, D> const point(grid, I, j, distance, band.normal(I, j));
  auto const to_wall = resized<3>(converted<double>(-h * distance * point.normal));
  WallShear<T> const shear(point.speed(u, band.velocity(I, j, to_wall)), point.height, h, nu,
                           band.roughness[band.nearest(I, j).body]);
  if (shear.modelled == 0) return no_slip;
  T const open = band.open.band(I, j);
  T const slip = norm(vec<D>([&](auto k) { return at_face(u, I, j, k); }) - body) / open;
  // The stored velocity falls across the wall even where the fluid slips. Viscosity turns that fall
  // into a friction, which the term with the curvature gives back.
  T const curvature = sum<D>([&](auto k) {
    return band.open(band.measured.nearest(I + delta(k)), j) +
           band.open(band.measured.nearest(I - delta(k)), j) - 2 * open;
  });
  T const modelled = (layer_share(distance) * shear.transfer * to_sample(shear.speed, slip) +
                      nu / h * curvature / open) /
                     h;
  return (1 - shear.modelled) * no_slip + shear.modelled * modelled;
}

}  // namespace nuphar::detail
