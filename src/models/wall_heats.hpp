// Adds up what the walls give to a scalar, for the history. The results are heats times volumes.
#pragma once

#include "models/conduction.hpp"
#include "models/stored_scalar.hpp"
#include "nuphar/grid/region_sums.hpp"

namespace nuphar::detail {

template <int D>
using BodySums = RegionSums<Vec<double, 1>, D>;

/// Gives the volume of the exposed cells whose centres lie in each body.
template <class T, int D>
std::vector<Vec<double, 1>> solid_volumes(Grid<D> const& grid, Band<T, D> const& band,
                                          BodySums<D> const& sums) {
  double const cell = pow(grid.spacing, D);
  return sums(
      "solid volumes", band.cells.tiles,
      KOKKOS_LAMBDA(int body, Index<D> const& I, Vec<double, 1>& total) {
        if (grid.cells().contains(I) && band.centre(I).body == body && band.centre(I).distance <= 0)
          total[0] += cell;
      });
}

template <class T, int D>
struct WallHeats {
  Conduction<T, D> conduction;
  StoredScalar<T, D> const& stored;
  double time;

  /// Gives what some cells take from a flux on a side.
  double of_side(int side, Region<D> const& cells) const {
    auto const own = conduction;
    Grid<D> const& grid = own.walls.grid;
    int const j = side / 2;
    int const layer = side % 2 * (grid.size[j] - 1);
    if (!own.side_fluxes[side].fixed || layer < cells.lower[j] || layer >= cells.upper[j]) return 0;
    double const t = time;
    return pow(grid.spacing, D) *
           reduce(
               "side flux", cells.along(j, layer, layer + 1),
               KOKKOS_LAMBDA(Index<D> I) { return own.from_side(I, side, t); });
  }

  /// Gives what each body gives. The stages of the last step have noted their part as `gained`. If
  /// the diffusion is implicit, its part follows from the present values and this diffusivity.
  std::vector<Vec<double, 1>> of_bodies(BodySums<D> const& sums,
                                        BandCells<Gain<T>, D> const& gained, double last_step,
                                        double diffusivity) const {
    auto const own = conduction;
    auto const c = stored.values;
    double const rate = diffusivity / square(own.walls.grid.spacing);
    double const volume = pow(own.walls.grid.spacing, D);
    double const offset = stored.offset;
    double const t = time;
    return sums(
        "body flux", gained.tiles,
        KOKKOS_LAMBDA(int number, Index<D> const& I, Vec<double, 1>& total) {
          Centre<T, D> const centre = own.walls.centre(I);
          if (centre.body != number || centre.distance >= wall_depth ||
              !own.walls.grid.cells().contains(I))
            return;
          ScalarBody const& body = own.walls.bodies[number];
          double heat =
              gained(I).given / last_step + (body.has_flux ? own.from_flux(I, body, t) : 0);
          if (rate > 0 && (own.conductor(I) != nullptr || own.is_held(I))) {
            heat += rate * own.outflow(c, I);
          } else if (rate > 0 && own.walls.is_drawn(I, centre)) {
            heat += rate * centre.friction *
                    (body.value(resized<3>(own.walls.grid.centre(I)), t) - offset - c(I));
          }
          total[0] += volume * heat;
        });
  }
};

}  // namespace nuphar::detail
