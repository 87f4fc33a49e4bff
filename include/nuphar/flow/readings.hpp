// The formulas and kernels that compute quantities for output, at cell centres and at any point.
// The results are in the case's units.
#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/flow/view.hpp"
#include "nuphar/grid/array.hpp"
#include "nuphar/poisson/multigrid.hpp"
#include "nuphar/stencil/gradients.hpp"

namespace nuphar::detail {

template <class T, int D>
NUPHAR_INLINE Vec3 quantity_at(FlowView<T, D> const& flow, Dilatation<T, D> const& dilatation,
                               Quantity quantity, Index<D> const& I) {
  auto const u = [&](Index<D> const& J, int j) { return double{value_of(flow.u(J, j))}; };
  if (quantity == Quantity::pressure)
    return {flow.is_fluid(I) ? value_of(flow.pressure(I)) : 0, 0, 0};
  Vec3 const velocity = resized<3>(vec<D>([&](auto j) { return at_centre(u, I, j); }));
  if (quantity == Quantity::velocity) return velocity;
  Mat3 const g = velocity_gradient(u, I) / flow.grid.spacing;
  Vec3 const vorticity =
      vec<3>([&](auto k) { return g[(k + 2) % 3][(k + 1) % 3] - g[(k + 1) % 3][(k + 2) % 3]; });
  switch (quantity) {
    case Quantity::vorticity: return vorticity;
    // The squares of the strain and of the spin add up to the symmetric part of g g.
    case Quantity::lambda2: return {middle_eigenvalue(symmetric_part(multiply(g, g))), 0, 0};
    case Quantity::q_criterion: return {-trace(multiply(g, g)) / 2, 0, 0};
    case Quantity::helicity: return {dot(velocity, vorticity), 0, 0};
    case Quantity::strain_rate: return {sqrt(2 * contracted(symmetric_part(g))), 0, 0};
    default: return {trace(g) - value_of(dilatation(I)) / flow.grid.spacing, 0, 0};
  }
}

/// Calls visit(I, weight) for the cells around x whose faces along `axis`, or whose centres if that
/// is -1, interpolate to x. Values at centres have no ghosts at a side, and are extrapolated there.
template <int D>
NUPHAR_INLINE void around(Grid<D> const& grid, Vec3 const& x, int axis, auto const& visit) {
  Index<D> base;
  Vec<double, D> past;
  for (int j = 0; j < D; ++j) {
    double const at = (x[j] - grid.origin[j]) / grid.spacing - (j == axis ? 0 : 0.5);
    bool const ghostless = axis < 0 && !grid.periodic[j];
    int const last = grid.size[j] - (ghostless ? 2 : 1);
    base[j] = max(min(static_cast<int>(floor(at)), last), ghostless ? 0 : -1);
    past[j] = last < 0 ? 0 : at - base[j];
  }
  each_corner<D>([&](Index<D> const& K) {
    visit(base + K, product<D>([&](auto j) { return K[j] == 0 ? 1 - past[j] : past[j]; }));
  });
}

/// Interpolates value(I) to x. Next to a solid, only the fluid cells count. Within a solid, the
/// result is zero if `masked` is set.
template <class T, int D>
NUPHAR_INLINE double fluid_value_at(FlowView<T, D> const& flow, Vec3 const& x, bool masked,
                                    auto const& value) {
  Grid<D> const& grid = flow.grid;
  double plain = 0;
  Vec<double, 2> fluid{};
  bool all_fluid = true;
  around(grid, x, -1, [&](Index<D> const& J, double w) {
    auto const I =
        vec<D>([&](auto j) { return grid.periodic[j] ? J[j] : min(J[j], grid.size[j] - 1); });
    double const own = value_of(value(I));
    all_fluid = all_fluid && flow.is_fluid(I);
    plain += w * own;
    if (flow.is_fluid(I)) fluid += abs(w) * Vec<double, 2>{own, 1};
  });
  if (all_fluid) return plain;
  return fluid[1] > 0 ? fluid[0] / fluid[1] : (masked ? 0 : plain);
}

template <class T, int D>
NUPHAR_INLINE Reading reading_at(FlowView<T, D> const& flow, Vec3 const& x) {
  Reading reading{
      {}, fluid_value_at(flow, x, true, [&](Index<D> const& I) { return flow.pressure(I); })};
  for (int j = 0; j < D; ++j) {
    around(flow.grid, x, j,
           [&](Index<D> const& I, double w) { reading.velocity[j] += w * value_of(flow.u(I, j)); });
  }
  return reading;
}

/// With many bodies, the distance is known only within some cells of them.
template <class Custom>
std::vector<double> sample_distance(Scene<Custom> const& scene, Patch const& patch,
                                    Region<3> const& cells) {
  Grid<3> const grid = patch.grid;
  double const limit = scene.bins.grid.cells().size() > 1
                           ? Bins::margin * grid.spacing * (1 << patch.level)
                           : norm(scene.grid.extent());
  return to_vector(
      cells, KOKKOS_LAMBDA(Index<3> I) { return scene.nearest(grid.centre(I), limit).distance; });
}

/// Samples any quantity other than the distance and those of the models.
template <class T, int D>
std::vector<double> sample_cells(FlowView<T, D> const& flow, Dilatation<T, D> const& dilatation,
                                 Quantity quantity, Region<3> const& cells) {
  Region<D> const region = resized<D>(cells);
  int const count = Item(quantity).components();
  Scratch<double> const scratch(count * region.size());
  double* const numbers = scratch.buffer.data();
  for_each(
      "sample", share_of(region), KOKKOS_LAMBDA(Index<D> I) {
        Vec3 const value = quantity_at(flow, dilatation, quantity, I);
        each<3>([&](auto k) {
          if (k < count) numbers[count * region.rank(I) + k] = value[k];
        });
      });
  return collect(scratch.buffer, is_shared(region));
}

template <class View, class Closure>
struct Derived {
  View flow;
  Closure closure;
  NUPHAR_INLINE auto operator()(auto const& I) const { return closure(flow, I); }
};

template <class T, int D>
std::vector<double> sample_closure(FlowView<T, D> const& flow, auto const& chain, int field,
                                   Region<3> const& cells) {
  if constexpr (requires { chain.id; }) {
    if (chain.id != field) return sample_closure(flow, chain.rest, field, cells);
    return cell_values<D>(cells,
                          Derived<FlowView<T, D>, decltype(chain.closure)>{flow, chain.closure});
  } else {
    return {};
  }
}

/// Gives read(x) for each point, as computed by the rank that owns the point's cell.
template <class Value, int D, class Read>
std::vector<Value> read_points(Grid<D> const& grid, std::vector<Vec3> const& points,
                               Read const& read) {
  int const count = checked_count(std::ssize(points));
  Scratch<Vec3> copy(count);
  upload(copy.buffer, "scratch", points);
  Vec3 const* const places = copy.buffer.data();
  Region<D> const own = share_of(grid.cells());
  Scratch<Value> const scratch(count);
  Value* const values = scratch.buffer.data();
  for_each(
      "sample points", count, KOKKOS_LAMBDA(int n) {
        if (own.contains(cell_at(grid, resized<D>(places[n])))) values[n] = read(places[n]);
      });
  return collect(scratch.buffer, true);
}

template <class T, int D>
std::vector<Reading> sample_points(FlowView<T, D> const& flow, std::vector<Vec3> const& points) {
  return read_points<Reading>(
      flow.grid, points, KOKKOS_LAMBDA(Vec3 const& x) { return reading_at(flow, x); });
}

template <class T, int D>
std::vector<double> sample_points(FlowView<T, D> const& flow, Field<T, D> const& field,
                                  std::vector<Vec3> const& points) {
  return read_points<double>(
      flow.grid, points,
      KOKKOS_LAMBDA(Vec3 const& x) { return fluid_value_at(flow, x, false, field); });
}

}  // namespace nuphar::detail
