// One Euler step of a scalar in a cell. docs/method.md derives it.
#pragma once

#include "nuphar/expr/program.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"
#include "nuphar/poisson/weights.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {

/// The diffusivity that eddies add: a share of their viscosity, or without any, nothing.
template <class T, int D>
struct Mixing {
  Field<T, D> viscosity;
  T share = 0;
  double largest = 0;

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    return share > 0 ? share * (viscosity(I) + viscosity(I - delta(j))) / 2 : 0;
  }
};

/// A scalar's value on a side or a body.
struct FixedValue {
  bool fixed = false;
  Program value;
};

/// What a stage has to allow for. Each includes the one before, and costs more.
enum class Needs { nothing, fixed_sides, eddies_or_source_field };

/// A stage from the values c.
template <class T, int D>
struct Transport {
  Field<T, D> c;
  FaceField<T, D> early;  ///< The velocity is this, and the share `lateness` of the way to `late`.
  FaceField<T, D> late;
  T lateness;
  BoxWeights<T, D> box;
  T per_spacing;
  T diffusivity;
  Mixing<T, D> mixing;
  T steepness;  ///< How far a face's value may lead its cell's, as a share of the step behind.
  T tau;
  T uniform_source;
  bool source_varies;
  Field<T, D> source_field;

  NUPHAR_INLINE T velocity(Index<D> const& I, int j) const {
    return early(I, j) + lateness * (late(I, j) - early(I, j));
  }

  /// What face (I, j) passes by diffusion for a unit of difference.
  template <Needs N = Needs::eddies_or_source_field>
  NUPHAR_INLINE T conductance(Index<D> const& I, int j) const {
    return (N > Needs::nothing ? box(I, j) : 1) * per_spacing *
           (N > Needs::fixed_sides ? diffusivity + mixing(I, j) : diffusivity);
  }

  /// The carried value is of third order where c is smooth, and makes no new extremum.
  NUPHAR_INLINE T flux(Index<D> const& I, int j, T speed, T conduction) const {
    T const far_low = c(I - 2 * delta(j));
    T const low = c(I - delta(j));
    T const high = c(I);
    T const far_high = c(I + delta(j));
    bool const rising = speed > 0;
    T const lead = third_order(rising ? low - far_low : high - far_high,
                               rising ? high - low : low - high, steepness);
    return speed * ((rising ? low : high) + lead) - conduction * (high - low);
  }

  NUPHAR_INLINE T source(Index<D> const& I) const {
    return source_varies ? source_field(I) : uniform_source;
  }
};

/// The stage away from bodies. The first and the last of a step read only the `early` velocity.
template <class T, int D, Needs N, bool Mixes>
struct OpenTransport {
  Transport<T, D> plain;

  NUPHAR_INLINE T operator()(Index<D> const& I) const {
    auto const flux = [&](Index<D> const& J, int j) {
      return plain.flux(J, j, Mixes ? plain.velocity(J, j) : plain.early(J, j),
                        plain.template conductance<N>(J, j));
    };
    T const source = N > Needs::fixed_sides ? plain.source(I) : plain.uniform_source;
    return plain.c(I) + plain.tau * (source - plain.per_spacing * divergence(flux, I));
  }
};

/// The band as a scalar sees it, where only insulated bodies close faces.
template <class T, int D>
struct Insulation {
  Grid<D> grid;
  Band<T, D> band;
  FixedValue const* bodies;

  NUPHAR_INLINE T share(Index<D> const& I, int j) const {
    T const open = band.open(I, j);
    return open < 1 && !bodies[band.nearest(I, j).body].fixed ? open : 1;
  }

  NUPHAR_INLINE T volume(Index<D> const& I) const {
    return sum<D>([&](auto j) { return share(I, j) + share(I + delta(j), j); }) / (2 * D);
  }

  /// Calls visit(J) for each cell next to I that no closed face parts from it, or with `all`, for
  /// all.
  NUPHAR_INLINE void each_neighbour(Index<D> const& I, bool all, auto const& visit) const {
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      int const i = I[j] + 2 * (n % 2) - 1;
      if (!all && share(I + n % 2 * delta(j), j) == 0) continue;
      visit(with(I, j, grid.periodic[j] ? i : clamp(i, 0, grid.size[j] - 1)));
    }
  }
};

/// What a cell in the band gained in a step, other than through its faces and from the source.
template <class T>
struct Gain {
  T given = 0;      ///< By a body with a fixed value.
  T made = 0;       ///< By the errors of an insulated wall,
  T made_of_1 = 0;  ///< and what those would be for a scalar of 1.
};

/// The same stage in the band. An insulated body closes its share of each face and cell. One with a
/// fixed value draws the scalar to that, as a wall's friction draws the velocity.
template <class T, int D>
struct WalledTransport {
  Transport<T, D> plain;
  Insulation<T, D> walls;
  double time;

  /// Gives the new value.
  NUPHAR_INLINE T operator()(Index<D> const& I, Gain<T>& gain) const {
    Band<T, D> const& band = walls.band;
    T const volume = walls.volume(I);
    T loss = 0;
    T spread = 0;
    T exchange = 0;
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      Index<D> const J = I + n % 2 * delta(j);
      T const share = walls.share(J, j);
      if (share == 0) continue;
      T const speed = plain.velocity(J, j) - (share < 1 ? (1 - share) * band.velocity(J, j)[j] : 0);
      T const conduction =
          (plain.box(J, j) == 1 ? share : band.open(J, j)) * plain.conductance(J, j);
      T const outward = n % 2 == 0 ? -1 : 1;

      loss += outward * plain.flux(J, j, speed, conduction);
      spread += outward * speed;
      exchange += (1 + plain.steepness) / 2 * abs(speed) + conduction;
    }
    Centre<T> const centre = band.centre(I);
    FixedValue const& held = walls.bodies[centre.body];
    bool const drawn = held.fixed && (centre.open < 1 || centre.friction > 0);
    T const step = plain.tau * plain.per_spacing;
    T const c = plain.c(I);
    // A cut cell gains and loses volume as its wall moves, and with that no value.
    T const felt = band.open.of_cell(I) < 1 ? loss - c * spread : loss;
    T const moved = volume == 0 ? from_fluid(I) - c
                                : -step * felt / (volume == 1 ? 1 : max(volume, step * exchange));
    T const free =
        c + moved + (volume == 0 ? 0 : plain.tau * plain.source(I) * (drawn ? centre.open : 1));
    gain = {0, volume < 1 ? volume * moved + step * loss : 0, volume < 1 ? step * spread : 0};
    if (!drawn) return free;
    T const wall = T(held.value(resized<3>(walls.grid.centre(I)), time));
    T const pull = step * plain.per_spacing * plain.diffusivity * centre.friction;
    T const change = (wall - free) * (centre.open > 0 ? pull / (1 + pull) : 1);
    if (!centre.deep) gain.given = change;
    return free + change;
  }

 private:
  /// A closed cell follows the fluid next to it, to be ready when its wall moves on.
  NUPHAR_INLINE T from_fluid(Index<D> const& I) const {
    Vec<T, 2> total{};
    walls.each_neighbour(I, true, [&](Index<D> const& J) {
      total += walls.band.open.of_cell(J) * Vec<T, 2>{plain.c(J), 1};
    });
    return total[1] > 0 ? total[0] / total[1] : plain.c(I);
  }
};

}  // namespace nuphar::detail
