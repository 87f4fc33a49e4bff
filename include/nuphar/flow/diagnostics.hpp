// The sums over the whole flow that the history and the time step need, in one pass.
#pragma once

#include "nuphar/flow/any_flow.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

/// Gives some cells and the layers above them, which hold all their faces and corners.
template <int D>
Region<D> corners_of(Region<D> cells) {
  cells.upper += filled<D>(1);
  return cells;
}

/// Gives the weight, by the trapezoidal rule over some cells, of a value of cell I that lies on the
/// cell's lower borders along the axes i and j. An axis of -1 stands for no axis.
template <class T, int D>
NUPHAR_INLINE T share_of_cell(Region<D> const& cells, Index<D> const& I, int i = -1, int j = -1) {
  return product<D>([&](auto k) {
    T const inside = I[k] < cells.upper[k] ? 1 : 0;
    return k == i || k == j ? (inside + T(I[k] > cells.lower[k] ? 1 : 0)) / 2 : inside;
  });
}

/// Gives cell I's share of 2 S:S for a spacing of 1. Each term is multiplied by weight(J, i, j),
/// which is a value at the place between faces (J - delta(j), i) and (J, i).
template <class T, int D>
NUPHAR_INLINE T strain_squared(Region<D> const& cells, auto const& u, Index<D> const& I,
                               auto const& weight) {
  return sum<D>([&](auto i) {
    T const stretch = 2 * share_of_cell<T>(cells, I) * square(u(I + delta(i), i) - u(I, i));
    return weight(I + delta(i), i, i) * stretch + sum<D>([&](auto j) {
             if (j >= i) return T(0);
             return weight(I, i, j) * share_of_cell<T>(cells, I, i, j) *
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

struct Largest {
  double grade = -infinity;  ///< This grows with the size, and is highest if that is not finite.
  Vec3 place{};
};

/// Finds the centre of the first cell in which size(I) is not finite, or else of the one in which
/// it is largest.
template <int D, class Size>
Largest largest_of(Grid<D> const& grid, Size const& size) {
  // One double holds both the leading bits of the size and the number of the cell.
  double const cells = 0x1p40;
  double const best = reduce_max(
      "largest place", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        double const own = abs(double{value_of(size(I))});
        double const grade = own < infinity ? floor(clamp(40 * log(own), -4000, 4000)) : 4001;
        return (grade + 1) * cells - 1 - static_cast<double>(grid.cells().rank(I));
      });
  double const grade = floor(best / cells);
  auto const number = static_cast<std::int64_t>((grade + 1) * cells - 1 - best);
  return {grade, resized<3>(grid.centre(grid.cells().cell(number)))};
}

/// Gives the size of two velocities at a cell.
template <class T, int D>
struct SpeedsAt {
  FaceField<T, D> u;
  FaceField<T, D> v;

  NUPHAR_INLINE auto operator()(Index<D> const& I) const {
    return sum<D>([&](auto j) { return abs(value_of(u(I, j))) + abs(value_of(v(I, j))); });
  }
};

/// Gives, over some cells, the sums of the velocity, of its square, of 2 S:S and of the squared
/// divergence, and then the largest divergence and outgoing speed.
template <class U, int D>
Pending<8, 6> flow_sums(Region<D> const& cells, FaceField<U, D> const& velocity) {
  using T = Real<U>;
  Values<FaceField<U, D>> const u{velocity};
  return start_reduction<8, 6>(
      traffic<U>("diagnostics", D), corners_of(cells), KOKKOS_LAMBDA(Index<D> I) {
        T const cell = share_of_cell<T>(cells, I);
        auto const flow = vec<D>([&](auto j) { return share_of_cell<T>(cells, I, j) * u(I, j); });
        T const strain =
            strain_squared<T>(cells, u, I, [](auto const&... /*place*/) { return T(1); });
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
}

/// Starts those sums over a patch, and then over each part of it that a finer box covers.
template <class U, int D>
std::vector<Pending<8, 6>> start_diagnosis(Patch const& patch, FaceField<U, D> const& velocity) {
  std::vector started{flow_sums(resized<D>(patch.grid.cells()), velocity)};
  for (Region<3> const& cells : patch.covered)
    started.push_back(flow_sums(resized<D>(cells), velocity));
  return started;
}

/// Adds those measures of the flow on one patch to what its models have found. Cells that finer
/// boxes cover count as zero in the means.
inline void diagnose(Patch const& patch, std::vector<Pending<8, 6>> const& started,
                     double viscosity, Diagnostics& result) {
  auto sums = started[0].await();
  for (auto const& covered : std::span(started).subspan(1))
    sums -= resized<8>(resized<5>(covered.await()));
  auto const [u_x, u_y, u_z, speed_squared, strain, divergence_squared, largest_divergence,
              largest_outgoing] = sums.values;
  double const per_cell = 1 / static_cast<double>(patch.grid.cells().size());
  result.kinetic_energy = per_cell * speed_squared / 2;
  result.dissipation += per_cell * strain * viscosity / square(patch.grid.spacing);
  result.mean_velocity = per_cell * Vec3{u_x, u_y, u_z};
  result.max_divergence = largest_divergence;
  result.rms_divergence = std::sqrt(per_cell * divergence_squared);
  result.outgoing_speed = largest_outgoing;
}

/// Measures the divergence again, without the part that comes from the dilatation of bodies.
template <class U, int D>
void discount_dilatation(Patch const& patch, FaceField<U, D> const& u,
                         Dilatation<U, D> const& dilatation, Diagnostics& result) {
  Vec<double, 2> sums{};
  for (Region<3> const& cells : patch.exposed()) {
    sums = Reduction<2, 1>::join(sums,
                                 reduce_terms<2, 1>(
                                     "divergence", resized<D>(cells), KOKKOS_LAMBDA(Index<D> I) {
                                       auto const div = value_of(divergence(u, I) - dilatation(I));
                                       return Vec<Real<U>, 2>{square(div), abs(div)};
                                     }));
  }
  auto const [squares, largest] = sums.values;
  result.rms_divergence = std::sqrt(squares / static_cast<double>(patch.grid.cells().size()));
  result.max_divergence = largest;
}

/// Gives the sums of the solid's velocity and of its square over some cells.
template <class U, int D>
Vec<double, 4> solid_sums(Region<D> const& cells, FaceField<U, D> const& u,
                          Band<U, D> const& band) {
  using T = Real<U>;
  return reduce_terms<4, 4>(
      "diagnostics in bodies", Inside<D>{corners_of(cells), band.cells.tiles},
      KOKKOS_LAMBDA(Index<D> I) {
        Vec<T, 4> total{};
        if (band.is_still(I)) return total;
        each<D>([&](auto j) {
          T const share = share_of_cell<T>(cells, I, j);
          T const body = value_of(band.velocity(I, j)[j]);
          T const solid = (1 - value_of(band.open.band(I, j))) * body;
          total[j] = share * solid;
          total[3] += share * min(square(value_of(u(I, j))), solid * body);
        });
        return total;
      });
}

/// Takes the motion of the solid out of the means.
template <class U, int D>
void discount_solid(Patch const& patch, FaceField<U, D> const& u, Band<U, D> const& band,
                    Diagnostics& result) {
  auto const sums = sum_over_exposed<D>(
      patch, [&](Region<D> const& cells) { return solid_sums(cells, u, band); });
  double const per_cell = 1 / static_cast<double>(patch.grid.cells().size());
  auto const [u_x, u_y, u_z, speed_squared] = sums.values;
  result.mean_velocity -= per_cell * Vec3{u_x, u_y, u_z};
  result.kinetic_energy -= per_cell * speed_squared / 2;
}

}  // namespace nuphar::detail
