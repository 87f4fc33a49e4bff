// The change of a scalar in a cell over one Euler step, as docs/method.md describes it. Speeds and
// diffusivities are made dimensionless before they multiply the scalar, so that no product leaves
// the range of single precision, whatever the units are.
#pragma once

#include "nuphar/expr/program.hpp"
#include "nuphar/flow/port.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/poisson/weights.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {

/// The diffusivity that eddies add on a face is a share of their viscosity. That share is zero in a
/// flow without a turbulence model.
template <class T, int D>
struct Mixing {
  Field<T, D> viscosity;
  T share = 0;
  double largest = 0;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    return share > 0 ? share * (viscosity(I) + viscosity(I - delta(j))) / 2 : 0;
  }
};

/// A scalar's value on a side or at a port, which holds only if it is `fixed`.
struct FixedValue {
  bool fixed = false;
  Program value;
};

/// What a body is to a scalar. It has a fixed value, or a flux, or it conducts, or it is insulated.
struct ScalarBody {
  bool fixed = false;
  Program value;  ///< The fixed value, the flux or the power.
  bool has_flux = false;
  double conductivity = 0;  ///< This and the capacity are over those of the fluid.
  double capacity = 0;
  double volume = 0;  ///< That of the cells whose centres lie in a body that conducts.

  NUPHAR_INLINE bool conducts() const { return conductivity > 0; }
};

/// A stage is compiled for each of these needs. Each includes the one before it, and costs more.
enum class Needs { nothing, fixed_sides, eddies_or_source_field };

/// The terms of one stage, which is an Euler step of length tau from the stored values c.
template <class T, int D>
struct Transport {
  Field<T, D> c;
  FaceField<T, D>
      early;  ///< The velocity lies the share `lateness` of the way from this to `late`.
  FaceField<T, D> late;
  T lateness;
  BoxWeights<T, D> box;
  T per_speed;        ///< This is tau / h, which turns a speed into a Courant number.
  T per_diffusivity;  ///< This is tau / h^2, which turns a diffusivity into a diffusion number.
  T diffusivity;
  Mixing<T, D> mixing;
  T steepness;  ///< The limiter lets a face differ from its upwind cell by this times the slope
                ///< behind.
  bool source_varies;
  /// A uniform source adds this in the stage. One that varies adds this times its field.
  T source_factor;
  Field<T, D> source_field;
  T heat_factor;  ///< This is tau if the scalar has a field of heat, and otherwise zero.
  Field<T, D> heat;

  NUPHAR_INLINE T velocity(Index<D> const& I, int j) const {
    return early(I, j) + lateness * (late(I, j) - early(I, j));
  }

  /// Gives the diffusion number of face (I, j), which is the share of the difference across the
  /// face that passes through it in the stage.
  template <Needs N = Needs::eddies_or_source_field>
  NUPHAR_INLINE T conductance(Index<D> const& I, int j) const {
    return (N > Needs::nothing ? box(I, j) : 1) * per_diffusivity *
           (N > Needs::fixed_sides ? diffusivity + mixing(I, j) : diffusivity);
  }

  /// Gives what passes through face (I, j) in the stage. The value that the fluid carries is of
  /// third order where c is smooth, and makes no new extremum.
  NUPHAR_INLINE T flux(Index<D> const& I, int j, T courant, T conduction) const {
    T const far_low = c(I - 2 * delta(j));
    T const low = c(I - delta(j));
    T const high = c(I);
    T const far_high = c(I + delta(j));
    bool const rising = courant > 0;
    T const lead = third_order(rising ? low - far_low : high - far_high,
                               rising ? high - low : low - high, steepness);
    return courant * ((rising ? low : high) + lead) - conduction * (high - low);
  }

  NUPHAR_INLINE T source(Index<D> const& I) const {
    return source_varies ? source_factor * source_field(I) : source_factor;
  }

  NUPHAR_INLINE T heating(Index<D> const& I) const {
    return heat_factor > 0 ? heat_factor * heat(I) : 0;
  }
};

/// Gives the change of a cell away from bodies. The first and the last stage of a step read only
/// the `early` velocity, and the others, for which Mixes is set, read both.
template <class T, int D, Needs N, bool Mixes>
struct OpenTransport {
  Transport<T, D> plain;

  NUPHAR_INLINE T operator()(Index<D> const& I) const {
    auto const flux = [&](Index<D> const& J, int j) {
      return plain.flux(J, j, plain.per_speed * (Mixes ? plain.velocity(J, j) : plain.early(J, j)),
                        plain.template conductance<N>(J, j));
    };
    return (N > Needs::fixed_sides ? plain.source(I) + plain.heating(I) : plain.source_factor) -
           divergence(flux, I);
  }
};

/// What the wall model makes of the bodies with a fixed value, in the cells near them.
template <class T, int D>
struct ModelledWalls {
  Field<T, D> share{};  ///< How far the model takes the place of plain conduction from the wall.
  /// The speed at which it draws the cell's fluid to the wall's value. Without the model, this has
  /// no values.
  BandCells<T, D> rate{};

  NUPHAR_INLINE bool exist() const { return rate.values != nullptr; }
};

/// Gives the open shares of faces and cells for a scalar. Insulated bodies close them. So do
/// ports, bodies that conduct, and modelled walls, whose flux is a source in the fluid.
template <class T, int D>
struct Insulation {
  Grid<D> grid;
  Band<T, D> band;
  ScalarBody const* bodies;
  FixedValue const* ports;  ///< The value that enters through each port, if any does.
  ModelledWalls<T, D> model{};

  NUPHAR_INLINE bool is_in_band(Index<D> const& I) const {
    return band.cells.tiles.size > 0 && band.cells.tiles.slot(I) >= 0;
  }

  /// Gives what any cell or ghost knows of the nearest wall.
  NUPHAR_INLINE Centre<T, D> centre(Index<D> const& I) const {
    Index<D> const J = band.measured.nearest(I);
    return is_in_band(J) ? band.centre(J) : Centre<T, D>{};
  }

  /// Gives the number of the port whose wall runs through or near cell I, or -1.
  NUPHAR_INLINE int port_of(Index<D> const& I) const {
    if (band.port.values == nullptr) return -1;
    return max<2 * D>([&](auto n) {
      Index<D> const J = I + n % 2 * delta(n / 2);
      return is_in_band(J) ? band.port(J, n / 2) - 1 : -1;
    });
  }

  /// Whether a body with a fixed value acts on a cell.
  NUPHAR_INLINE bool is_drawn(Index<D> const& I, Centre<T, D> const& own) const {
    return own.distance < wall_depth && bodies[own.body].fixed && port_of(I) < 0;
  }

  /// Gives the capacity of a cell, over that of one full of fluid.
  NUPHAR_INLINE T content(Index<D> const& I) const {
    T const fluid = volume(I);
    return fluid < 1 ? fluid + (1 - fluid) * T(bodies[centre(I).body].capacity) : fluid;
  }

  NUPHAR_INLINE T share(Index<D> const& I, int j) const {
    T const open = band.open(I, j);
    if (open == 1 || !bodies[band.nearest(I, j).body].fixed) return open;
    if (band.port.values != nullptr && band.port(I, j) > 0) return open;
    return model.exist() ? 1 - (1 - open) * max(model.share(I), model.share(I - delta(j))) : 1;
  }

  /// Takes the part of an insulated solid out of the velocity u through a face with this share.
  NUPHAR_INLINE T fluid_speed(T u, T share, Index<D> const& I, int j) const {
    return u - (share < 1 ? (1 - share) * band.velocity(I, j)[j] : 0);
  }

  NUPHAR_INLINE T volume(Index<D> const& I) const {
    return sum<D>([&](auto j) { return share(I, j) + share(I + delta(j), j); }) / (2 * D);
  }

  /// Gives the share of a source that cell I takes. A body takes none.
  NUPHAR_INLINE T source_share(Index<D> const& I) const {
    if (band.cells.tiles.slot(I) < 0) return 1;
    if (volume(I) == 0) return 0;
    return is_drawn(I, band.centre(I)) ? band.centre(I).open : volume(I) / content(I);
  }

  /// Calls visit(J) for each cell J next to I. Unless `all` is set, it skips those that lie behind
  /// a closed face.
  NUPHAR_INLINE void each_neighbour(Index<D> const& I, bool all, auto const& visit) const {
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      int const i = I[j] + 2 * (n % 2) - 1;
      if (!all && share(I + n % 2 * delta(j), j) == 0) continue;
      visit(with(I, j, grid.periodic[j] ? i : clamp(i, 0, grid.size[j] - 1)));
    }
  }

  /// Gives the mean of c over the fluid next to a closed cell. The cell takes that value, so that
  /// it holds a sensible one when its wall moves on and uncovers it.
  NUPHAR_INLINE T from_fluid(Field<T, D> const& c, Index<D> const& I) const {
    Vec<T, 2> total{};
    each_neighbour(I, true, [&](Index<D> const& J) {
      if (T const open = band.open.of_cell(J); open > 0) total += open * Vec<T, 2>{c(J), 1};
    });
    return total[1] > 0 ? total[0] / total[1] : c(I);
  }

  /// Whether a body with a fixed value, which holds cell I, can give to any cell next to it.
  NUPHAR_INLINE bool borders_on_fluid(Index<D> const& I) const {
    bool any = false;
    each_neighbour(I, true, [&](Index<D> const& J) { any = any || centre(J).open > 0; });
    return any;
  }
};

/// What a cell in the band gained in a step, other than through its faces and from the source.
template <class T>
struct Gain {
  T given = 0;      ///< The amount that a body with a fixed value gave.
  T made = 0;       ///< The amount that the errors at an insulated wall created.
  T made_of_1 = 0;  ///< The amount that those errors would create in a uniform scalar of 1.
};

/// Gives the change of a cell in the band. An insulated body closes its share of each face and
/// cell. A body with a fixed value draws the scalar to that value, as a wall's friction draws the
/// velocity.
template <class T, int D>
struct WalledTransport {
  Transport<T, D> plain;
  Insulation<T, D> walls;
  double time;
  double offset;  ///< The stored values are the scalar less this.

  /// What passes through the faces of a cell in the stage.
  struct Passage {
    T loss = 0;      ///< The scalar that leaves.
    T spread = 0;    ///< The fluid that leaves.
    T exchange = 0;  ///< The least volume that can take that loss without a new extremum.

    /// Gives the volume over which the loss is spread, in a cell with this open volume.
    NUPHAR_INLINE T capacity(T volume) const { return volume == 1 ? 1 : max(volume, exchange); }
  };

  NUPHAR_INLINE Passage passage(Index<D> const& I) const {
    Passage all;
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      Index<D> const J = I + n % 2 * delta(j);
      T const share = walls.share(J, j);
      if (share == 0) continue;
      T const courant = plain.per_speed * walls.fluid_speed(plain.velocity(J, j), share, J, j);
      T const conduction =
          (plain.box(J, j) == 1 ? share : walls.band.open(J, j)) * plain.conductance(J, j);
      T const outward = n % 2 == 0 ? -1 : 1;
      all.loss += outward * plain.flux(J, j, courant, conduction);
      all.spread += outward * courant;
      all.exchange += (1 + plain.steepness) / 2 * abs(courant) + conduction;
    }
    return all;
  }

  NUPHAR_INLINE T operator()(Index<D> const& I, Gain<T>& gain) const {
    Band<T, D> const& band = walls.band;
    T const volume = walls.volume(I);
    Centre<T, D> const centre = band.centre(I);
    ScalarBody const& held = walls.bodies[centre.body];
    // Most cells of the band lie well clear of the walls, in the fluid or in an insulated solid.
    gain = {};
    if (volume == 1 && centre.distance >= wall_depth)
      return OpenTransport<T, D, Needs::eddies_or_source_field, true>{plain}(I);
    if (volume == 0 && centre.distance <= -wall_depth && !held.fixed && !held.conducts()) return 0;
    Passage const through = passage(I);
    T const loss = through.loss - plain.heating(I);
    T const spread = through.spread;
    T const resolved = walls.model.exist() ? 1 - walls.model.share(I) : 1;
    bool const drawn =
        walls.is_drawn(I, centre) && (centre.open < 1 || centre.friction > 0 || resolved < 1);
    T const c = plain.c(I);
    // A cut cell gains or loses volume as its wall moves, and that alone must not change its value.
    T const felt = band.open.of_cell(I) < 1 ? loss - entering(I, spread) * spread : loss;
    T const content = volume + (1 - volume) * T(held.capacity);
    T const moved =
        content == 0 ? walls.from_fluid(plain.c, I) - c : -felt / through.capacity(content);
    T const heated =
        volume == 0 ? 0 : (drawn ? 1 - resolved * (1 - centre.open) : volume / content);
    T const free = heated > 0 ? moved + heated * plain.source(I) : moved;
    bool const insulated = volume < 1 && !(walls.model.exist() && held.fixed);
    gain = {0, insulated ? content * moved + loss : 0, insulated ? spread : 0};
    if (held.conducts() && centre.distance <= 0) gain.given = felt + plain.heating(I);
    if (!drawn) return free;
    T const wall = T(held.value(resized<3>(walls.grid.centre(I)), time) - offset);
    if (centre.open == 0 && resolved > 0) {
      // This cell is part of the body. Next to a modelled wall, only what leaves it is a flux.
      if (walls.model.exist() ? walls.borders_on_fluid(I) : centre.distance > -wall_depth)
        gain.given = volume < 1 ? loss - wall * spread : wall - c - free;
      return wall - c;
    }
    T const capacity = through.capacity(volume);
    T pull = resolved * plain.per_diffusivity * plain.diffusivity * centre.friction;
    if (resolved < 1 && volume > 0)
      pull += plain.per_speed * walls.model.rate(I) * volume / capacity;
    T const given = (wall - c - free) * pull / (1 + pull);
    gain.given = capacity * given;
    return free + given;
  }

 private:
  /// Gives the value of the fluid that a cut cell gains from its wall.
  NUPHAR_INLINE T entering(Index<D> const& I, T gained) const {
    int const port = gained > 0 ? walls.port_of(I) : -1;
    if (port < 0 || !walls.ports[port].fixed) return plain.c(I);
    return T(walls.ports[port].value(resized<3>(walls.grid.centre(I)), time) - offset);
  }
};

}  // namespace nuphar::detail
