// The wall model for a scalar that has a fixed value on a body or on a side of the domain.
#pragma once

#include "models/side_ghosts.hpp"
#include "models/side_stress.hpp"
#include "models/stored_scalar.hpp"
#include "models/transport.hpp"
#include "nuphar/immersed/wall_stress.hpp"

namespace nuphar::detail {

/// What the model changes in the flux from a side of the domain into a column of cells. The fluxes
/// are per unit area.
template <class T, int D>
struct SideFlux {
  WallSide<T, D> side;
  ScalarLaw<T> law;
  FaceField<T, D> u;
  Field<T, D> c;
  Openness<T, D> open;
  T diffusivity;

  /// Gives what the first cell I and the second one gain, beyond plain conduction from the wall.
  /// The ghost below them holds the wall's value.
  NUPHAR_INLINE Vec<T, 2> operator()(Index<D> const& I) const {
    auto const at = [&](Index<D> const& J) {
      return side.along([&](int k) { return at_centre(u, J, k); });
    };
    WallShear<T> const shear = side.shear(at(I + 2 * side.in()) - side.velocity(at, I));
    Vec<T, 3> const lack =
        vec<3>([&](auto n) { return c(I - side.in()) - c(I + int{n} * side.in()); });
    T const drawn = law.transfer(shear, T(side.height) * side.spacing, side.viscosity) *
                    to_sample(lack[2], (lack[0] + lack[1]) / 2) / 2;
    T const share = shear.modelled * open(I + side.high * delta(side.axis), side.axis);
    return {share * (drawn - 2 * diffusivity / side.spacing) * lack[0], share * drawn * lack[1]};
  }
};

/// The modelled walls among the sides of a block on which a scalar has a fixed value.
template <class T, int D>
class SideFluxes {
 public:
  SideFluxes(ModelInputs<T, D> const& inputs, double diffusivity, auto const& is_fixed)
      : grid_(inputs.grid),
        u_(inputs.u),
        law_(inputs.setup.viscosity, diffusivity),
        diffusivity_(T(diffusivity)) {
    for (WallSide<T, D> const& side : modelled_sides(inputs)) {
      if (is_fixed(side.axis, side.high)) sides_.push_back(side);
    }
  }

  /// Adds to a scalar what the model changes in their flux over a step of length dt.
  void add_to(StoredScalar<T, D> const& scalar, Band<T, D> const& band, double dt) const {
    auto const& c = scalar.values;
    StageResult<T, D> const end{
        .base = c, .out = c, .remainders = scalar.remainders, .weight = 1, .last = 1};
    T const per_speed = T(dt / grid_.spacing);
    for (WallSide<T, D> const& side : sides_) {
      SideFlux<T, D> const flux{side, law_, u_, c, band.open, diffusivity_};
      for_each(
          "scalar's wall model", side.first_layer(grid_, grid_.cells()), KOKKOS_LAMBDA(Index<D> I) {
            Vec<T, 2> const gained = per_speed * flux(I);
            end.set(I, end.after(I, gained[0]));
            end.set(I + side.in(), end.after(I + side.in(), gained[1]));
          });
    }
  }

  /// Gives the sum of that change in the flux from one side into some cells.
  double total(int axis, int high, Region<D> const& cells, Field<T, D> const& c,
               Band<T, D> const& band) const {
    for (WallSide<T, D> const& side : sides_) {
      if (side.axis != axis || side.high != high) continue;
      SideFlux<T, D> const flux{side, law_, u_, c, band.open, diffusivity_};
      return reduce(
          "side flux", side.first_layer(grid_, cells), KOKKOS_LAMBDA(Index<D> I) {
            Vec<T, 2> const gained = flux(I);
            return 1.0 * gained[0] + gained[1];
          });
    }
    return 0;
  }

 private:
  Grid<D> grid_;
  FaceField<T, D> u_;
  ScalarLaw<T> law_;
  T diffusivity_;
  std::vector<WallSide<T, D>> sides_;
};

/// Works out, once in each step, how the bodies with a fixed value act on the cells near them.
template <class T, int D>
class BodyFlux {
 public:
  BodyFlux(ModelInputs<T, D> const& inputs, double diffusivity)
      : grid_(inputs.grid),
        viscosity_(T(inputs.setup.viscosity)),
        law_(inputs.setup.viscosity, diffusivity),
        modelled_("modelled walls", grid_) {}

  ModelledWalls<T, D> view(Band<T, D> const& band) const {
    return {modelled_, {band.cells.tiles, rates_.data()}};
  }

  /// The stored values c are the scalar less `offset`. If bodies move, this changes some within
  /// them, and the ghosts must be filled again.
  void measure(Insulation<T, D> const& walls, FaceField<T, D> const& u, Field<T, D> const& c,
               double time, double offset) {
    Band<T, D> const band = walls.band;
    reserve(rates_, "band", std::int64_t{max(band.cells.tiles.size, 1)} * tile_cells<D>);
    modelled_.fill(0);
    auto const result = view(band);
    T const h = T(grid_.spacing);
    T const nu = viscosity_;
    ScalarLaw<T> const law = law_;
    for_each(
        "scalar's wall model", Inside<D>{grid_.cells(), band.cells.tiles},
        KOKKOS_LAMBDA(Index<D> I) {
          Centre<T, D> const centre = band.centre(I);
          ScalarBody const& body = walls.bodies[centre.body];
          result.rate(I) = 0;
          if (!body.fixed || centre.distance >= wall_reach || band.open.of_cell(I) == 0) return;
          SamplePoint<T, D> const point(walls.grid, I, -1, centre.distance, centre.normal);
          WallShear<T> const shear(point.speed(u, band.velocity(I, 0)), point.height, h, nu,
                                   band.roughness[centre.body]);
          T const wall = T(body.value(resized<3>(walls.grid.centre(I)), time) - offset);
          result.share(I) = shear.modelled;
          result.rate(I) = shear.modelled * layer_share(centre.distance) *
                           law.transfer(shear, point.height * h, nu) *
                           to_sample(wall - point.value(c, -1), wall - c(I));
        });
    Mirror<T> const mirror{filled<6>(T(1))};
    fill_side_ghosts(grid_, modelled_, mirror);
    // A closed cell that a moving wall may open next must not hold the body's value for the fluid.
    for_each(
        "scalar's wall model", Inside<D>{grid_.cells(), band.cells.tiles},
        KOKKOS_LAMBDA(Index<D> I) {
          if (band.is_still(I) || band.open.of_cell(I) > 0) return;
          walls.each_neighbour(I, true, [&](Index<D> const& J) {
            if (band.open.of_cell(J) > 0) result.share(I) = max(result.share(I), result.share(J));
          });
          if (result.share(I) == 1) c(I) = walls.from_fluid(c, I);
        });
    if (band.moves) fill_side_ghosts(grid_, modelled_, mirror);
  }

 private:
  Grid<D> grid_;
  T viscosity_;
  ScalarLaw<T> law_;
  Field<T, D> modelled_;
  Buffer<T> rates_;
};

}  // namespace nuphar::detail
