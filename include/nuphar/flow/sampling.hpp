// Quantities for output, at cell centres and at any point, in the case's units.
#pragma once

#include "nuphar/body/band.hpp"
#include "nuphar/flow/any_flow.hpp"
#include "nuphar/poisson/multigrid.hpp"

namespace nuphar::detail {

/// A view of the flow.
template <class T, int D>
struct Sampler {
  Grid<D> grid;
  FaceField<T, D> u;
  Field<T, D> p;
  Openness<T, D> open;
  Scene scene;
  double level;  ///< Of the stored pressure.
  double density;

  NUPHAR_INLINE double pressure(Index<D> const& I) const {
    return density * grid.spacing * (p(I) - level);
  }

  NUPHAR_INLINE double vorticity(Index<D> const& I, int k) const {
    if (D == 2 && k < 2) return 0;
    auto const i = delta((k + 1) % 3);
    auto const j = delta((k + 2) % 3);
    return (curl(u, I, k) + curl(u, I + i, k) + curl(u, I + j, k) + curl(u, I + i + j, k)) /
           (4 * grid.spacing);
  }

  NUPHAR_INLINE Vec3 at_cell(Quantity quantity, Index<D> const& I) const {
    switch (quantity) {
      case Quantity::velocity:
        return resized<3>(vec<D>([&](auto j) { return double{at_centre(u, I, j)}; }));
      case Quantity::vorticity: return vec<3>([&](auto k) { return vorticity(I, k); });
      case Quantity::pressure: return {open.is_fluid(I) ? pressure(I) : 0, 0, 0};
      case Quantity::divergence: return {divergence(u, I) / grid.spacing, 0, 0};
      default:
        return {min(scene.nearest(resized<3>(grid.centre(I))).distance, norm(grid.extent())), 0, 0};
    }
  }

  /// Calls visit(I, weight) for the cells around x whose faces along `axis`, or whose centres if
  /// that is -1, interpolate to x. Centres extrapolate to a side, where they have no ghosts.
  NUPHAR_INLINE void around(Vec3 const& x, int axis, auto const& visit) const {
    Index<D> base;
    Vec<double, D> past;
    for (int j = 0; j < D; ++j) {
      double const at = (x[j] - grid.origin[j]) / grid.spacing - (j == axis ? 0 : 0.5);
      bool const ghostless = axis < 0 && !grid.periodic[j];
      int const last = grid.size[j] - (ghostless ? 2 : 1);
      base[j] = max(min(static_cast<int>(std::floor(at)), last), ghostless ? 0 : -1);
      past[j] = last < 0 ? 0 : at - base[j];
    }
    each_corner<D>([&](Index<D> const& K) {
      visit(base + K, product<D>([&](auto j) { return K[j] == 0 ? 1 - past[j] : past[j]; }));
    });
  }

  NUPHAR_INLINE Reading at_point(Vec3 const& x) const {
    Reading reading{};
    for (int j = 0; j < D; ++j) {
      around(x, j, [&](Index<D> const& I, double w) { reading.velocity[j] += w * u(I, j); });
    }
    // Pressure means nothing in a solid, so next to one it is a mean over the fluid cells.
    Vec<double, 2> fluid{};
    bool all_fluid = true;
    around(x, -1, [&](Index<D> const& I, double w) {
      bool const counts =
          open.is_fluid(vec<D>([&](auto j) { return (I[j] + grid.size[j]) % grid.size[j]; }));
      all_fluid = all_fluid && counts;
      reading.pressure += w * pressure(I);
      if (counts) fluid = fluid + abs(w) * Vec<double, 2>{pressure(I), 1};
    });
    if (!all_fluid) reading.pressure = fluid[1] > 0 ? fluid[0] / fluid[1] : 0;
    return reading;
  }
};

template <class T, int D>
std::vector<double> sample_cells(Sampler<T, D> const& sampler, Quantity quantity,
                                 Region<D> const& cells, Buffer<double>& scratch) {
  int const count = components(quantity);
  reserve(scratch, "samples", count * cells.size());
  double* const out = scratch.data();
  for_each(
      "sample cells", cells, KOKKOS_LAMBDA(Index<D> I) {
        Vec3 const value = sampler.at_cell(quantity, I);
        for (int k = 0; k < count; ++k) out[count * cells.rank(I) + k] = value[k];
      });
  return download(scratch, count * cells.size());
}

template <class T, int D>
std::vector<Reading> sample_points(Sampler<T, D> const& sampler, std::vector<Vec3> const& points) {
  int const count = static_cast<int>(points.size());
  Buffer<Vec3> places;
  upload(places, "points", points);
  auto const readings = allocate<Reading>("readings", count);
  for_each(
      "sample points", Region<1>{{0}, {count}},
      KOKKOS_LAMBDA(Index<1> I) { readings(I[0]) = sampler.at_point(places(I[0])); });
  return download(readings, count);
}

}  // namespace nuphar::detail
