// The sums over the whole flow that the history and the time step need, in one pass.
#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

/// Gives the weight, by the trapezoidal rule, of a value of cell I that lies on the cell's lower
/// borders along the axes i and j. An axis of -1 stands for no axis.
template <class T, int D>
NUPHAR_INLINE T share_of_cell(Index<D> const& size, Index<D> const& I, int i = -1, int j = -1) {
  return product<D>([&](auto k) {
    T const inside = I[k] < size[k] ? 1 : 0;
    return k == i || k == j ? (inside + T(I[k] > 0 ? 1 : 0)) / 2 : inside;
  });
}

/// Gives cell I's share of 2 S:S for a spacing of 1. Each term is multiplied by weight(J, i, j),
/// which is a value at the place between faces (J - delta(j), i) and (J, i).
template <class T, int D>
NUPHAR_INLINE T strain_squared(Index<D> const& size, auto const& u, Index<D> const& I,
                               auto const& weight) {
  return sum<D>([&](auto i) {
    T const stretch = 2 * share_of_cell<T>(size, I) * square(u(I + delta(i), i) - u(I, i));
    return weight(I + delta(i), i, i) * stretch + sum<D>([&](auto j) {
             if (j >= i) return T(0);
             return weight(I, i, j) * share_of_cell<T>(size, I, i, j) *
                    square(shear(u, I, i, j) + shear(u, I, j, i));
           });
  });
}

/// Gives the sum of the speeds at which fluid leaves cell I.
template <int D>
NUPHAR_INLINE auto outgoing_speed(auto const& u, Index<D> const& I) {
  return sum<D>([&](auto j) { return max(0, u(I + delta(j), j)) + max(0, -u(I, j)); });
}

template <class T, int D>
double largest_outgoing_speed(Grid<D> const& grid, FaceField<T, D> const& u) {
  return reduce_max(
      "outgoing speed", grid.cells(), KOKKOS_LAMBDA(Index<D> I) { return outgoing_speed(u, I); });
}

/// Gives the centre of the first cell in which size(I) is not finite, or else of the one in which
/// it is largest.
template <int D, class Size>
Vec3 place_of_largest(Grid<D> const& grid, Size const& size) {
  // One double holds both the leading bits of the size and the number of the cell.
  double const cells = 0x1p40;
  double const best = reduce_max(
      "largest place", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        double const own = abs(double{value_of(size(I))});
        double const grade = own < infinity ? floor(clamp(40 * log(own), -4000, 4000)) : 4001;
        return (grade + 1) * cells - 1 - static_cast<double>(grid.cells().rank(I));
      });
  return resized<3>(grid.centre(
      grid.cells().cell(static_cast<std::int64_t>((floor(best / cells) + 1) * cells - 1 - best))));
}

template <class T, int D>
Vec3 fastest_place(Grid<D> const& grid, FaceField<T, D> const& u, FaceField<T, D> const& v) {
  return place_of_largest(
      grid, KOKKOS_LAMBDA(Index<D> I) {
        return sum<D>([&](auto j) { return abs(value_of(u(I, j))) + abs(value_of(v(I, j))); });
      });
}

template <class U, int D>
Diagnostics diagnose(Grid<D> const& grid, FaceField<U, D> const& velocity, double viscosity) {
  using T = Real<U>;
  Values<FaceField<U, D>> const u{velocity};
  Index<D> const size = grid.size;
  auto const sums = reduce_terms<8, 6>(
      traffic<U>("diagnostics", D), grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
        T const cell = share_of_cell<T>(size, I);
        auto const flow = vec<D>([&](auto j) { return share_of_cell<T>(size, I, j) * u(I, j); });
        T const strain =
            strain_squared<T>(size, u, I, [](auto const&... /*place*/) { return T(1); });
        T const out = outgoing_speed(u, I);
        T const div = cell * divergence(u, I);
        return Vec<T, 8>{flow[0],
                         flow[1],
                         resized<3>(flow)[2],
                         sum<D>([&](auto j) { return flow[j] * u(I, j); }),
                         strain,
                         square(div),
                         abs(div),
                         cell * out};
      });
  auto const [u_x, u_y, u_z, speed_squared, strain, divergence_squared, largest_divergence,
              largest_outgoing] = sums.values;
  double const per_cell = 1 / static_cast<double>(grid.cells().size());
  return {.kinetic_energy = per_cell * speed_squared / 2,
          .dissipation = per_cell * strain * viscosity / square(grid.spacing),
          .mean_velocity = per_cell * Vec3{u_x, u_y, u_z},
          .max_divergence = largest_divergence,
          .rms_divergence = std::sqrt(per_cell * divergence_squared),
          .outgoing_speed = largest_outgoing};
}

/// Measures the divergence again, without the part that comes from the dilatation of bodies.
template <class U, int D>
void discount_dilatation(Grid<D> const& grid, FaceField<U, D> const& u,
                         Dilatation<U, D> const& dilatation, Diagnostics& result) {
  auto const sums = reduce_terms<2, 1>(
      "divergence", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        auto const div = value_of(divergence(u, I) - dilatation(I));
        return Vec<Real<U>, 2>{square(div), abs(div)};
      });
  auto const [squares, largest] = sums.values;
  result.rms_divergence = std::sqrt(squares / static_cast<double>(grid.cells().size()));
  result.max_divergence = largest;
}

/// Takes the motion of the solid out of the means.
template <class U, int D>
void discount_solid(Grid<D> const& grid, FaceField<U, D> const& u, Band<U, D> const& band,
                    Diagnostics& result) {
  using T = Real<U>;
  auto const sums = reduce_terms<4, 4>(
      "diagnostics in bodies", band.cells, KOKKOS_LAMBDA(Index<D> I) {
        Vec<T, 4> total{};
        each<D>([&](auto j) {
          T const share = share_of_cell<T>(grid.size, I, j);
          T const body = value_of(band.velocity(I, j)[j]);
          T const solid = (1 - value_of(band.open.band(I, j))) * body;
          total[j] = share * solid;
          total[3] += share * min(square(value_of(u(I, j))), solid * body);
        });
        return total;
      });
  double const per_cell = 1 / static_cast<double>(grid.cells().size());
  auto const [u_x, u_y, u_z, speed_squared] = sums.values;
  result.mean_velocity -= per_cell * Vec3{u_x, u_y, u_z};
  result.kinetic_energy -= per_cell * speed_squared / 2;
}

}  // namespace nuphar::detail
