// The heat of a scalar on one block. It is a source that the stages of a step hold fixed. It comes
// from the walls and, where the diffusion is implicit, from that as it was in the last step.
#pragma once

#include "internal/diffusion.hpp"
#include "models/conduction.hpp"
#include "models/stored_scalar.hpp"

namespace nuphar::detail {

/// The implicit part of a scalar's step. It finds the mean heat over the step, which by the
/// backward differentiation formula is `share` of the heat at its end, and the rest that of the
/// last step.
struct ConductionStep {
  double dt;
  double share;
  double time;  ///< The time at its end.
};

template <class T, int D>
struct ScalarHeat {
  Conduction<T, D> conduction;
  Field<T, D> heat;
  StoredScalar<T, D> const& stored;
  double diffusivity;

  void take_from_walls(double t) const {
    auto const own = conduction;
    assign(
        "wall heat", own.walls.grid.cells(), heat,
        KOKKOS_LAMBDA(Index<D> I) { return own.heat(I, t); });
  }

  /// States all that the cells lack at the step's end, except for the conduction between them.
  void state_sources(DiffusionFields<T, D> const& out, ConductionStep const& step) const {
    auto const own = conduction;
    Grid<D> const grid = own.walls.grid;
    auto const c = stored.values;
    auto const last = heat;
    double const offset = stored.offset;
    T const per_heat = T(square(grid.spacing) / diffusivity);
    assign(
        "scalar's problem", grid.cells().grown(1), out.x,
        KOKKOS_LAMBDA(Index<D> I) { return out.scale * c(I); });
    for_each(
        "scalar's problem", grid.corners(), KOKKOS_LAMBDA(Index<D> I) {
          for (int j = 0; j < D; ++j) {
            if (grid.has_face(I, j)) out.w(I, j) = own(I, j);
          }
          if (!grid.cells().contains(I)) return;
          T lack = per_heat * (own.heat(I, step.time) - last(I));
          Centre<T, D> const centre = own.walls.centre(I);
          if (centre.friction > 0 && own.walls.is_drawn(I, centre)) {
            double const wall =
                own.walls.bodies[centre.body].value(resized<3>(grid.centre(I)), step.time);
            lack += centre.friction * (T(wall - offset) - c(I));
          }
          out.b(I) = out.scale * lack;
        });
  }

  /// States how the cells resist a change. Those in a body with a fixed value are tied to it.
  void state_capacities(DiffusionFields<T, D> const& out, ConductionStep const& step) const {
    auto const own = conduction;
    Grid<D> const grid = own.walls.grid;
    T const per_number = T(square(grid.spacing) / (diffusivity * step.share * step.dt));
    for_each(
        "scalar's problem", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
          Centre<T, D> const centre = own.walls.centre(I);
          out.c(I) = own.walls.content(I) * per_number;
          if (!own.walls.is_drawn(I, centre)) return;
          out.c(I) += centre.open > 0 ? centre.friction : T(1e4);
          if (centre.open == 0) out.b(I) = 0;
        });
  }

  void take_change(DiffusionFields<T, D> const& solved, ConductionStep const& step) const {
    auto const own = conduction;
    auto const mean = heat;
    auto const& c = stored.values;
    StageResult<T, D> const end{
        .base = c, .out = c, .remainders = stored.remainders, .weight = 1, .last = 1};
    T const per_step = T(1 / step.dt);
    for_each(
        "scalar's diffusion", own.walls.grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
          T const content = own.is_held(I) ? 0 : own.walls.content(I);
          T const change = content > 0 ? solved.x(I) / solved.scale : 0;
          mean(I) = content > 0 ? mean(I) + content * per_step * change : 0;
          end.set(I, end.after(I, change));
        });
  }
};

}  // namespace nuphar::detail
