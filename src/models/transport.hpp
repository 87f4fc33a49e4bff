// One Euler step of a scalar in a cell. docs/method.md derives it.
#pragma once

#include "nuphar/body/band.hpp"
#include "nuphar/expr/program.hpp"
#include "nuphar/grid/field.hpp"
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
struct Held {
  bool fixed = false;
  Program value;
};

/// A stage from the values c. Unless it is `Rich`, it has no eddies and its source is uniform.
template <class T, int D, bool Rich>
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
  NUPHAR_INLINE T conductance(Index<D> const& I, int j) const {
    return box(I, j) * per_spacing * (Rich ? diffusivity + mixing(I, j) : diffusivity);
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
    return Rich && source_varies ? source_field(I) : uniform_source;
  }

  /// Away from bodies.
  NUPHAR_INLINE T operator()(Index<D> const& I) const {
    T const loss = divergence(
        [&](Index<D> const& J, int j) { return flux(J, j, velocity(J, j), conductance(J, j)); }, I);
    return c(I) + tau * (source(I) - per_spacing * loss);
  }
};

/// The same stage in the band. An insulated body closes its share of each face and cell. One with a
/// fixed value draws the scalar to that, as a wall's friction draws the velocity.
template <class T, int D>
struct WalledTransport {
  Transport<T, D, true> plain;
  Grid<D> grid;
  Band<T, D> band;
  Held const* bodies;
  double time;

  /// The new value, and the rate at which a body added to it.
  NUPHAR_INLINE Vec<T, 2> operator()(Index<D> const& I) const {
    T volume = 0;
    T loss = 0;
    T spread = 0;
    T exchange = 0;
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      Index<D> const J = I + n % 2 * delta(j);
      T const open = band.open(J, j);
      T const share = open < 1 && !bodies[band.contact(J, j).body].fixed ? open : 1;
      if (share == 0) continue;
      T const speed = plain.velocity(J, j) - (share < 1 ? (1 - share) * band.velocity(J, j)[j] : 0);
      T const conduction = (plain.box(J, j) == 1 ? share : open) * plain.conductance(J, j);
      T const outward = n % 2 == 0 ? -1 : 1;
      volume += share / (2 * D);
      loss += outward * plain.flux(J, j, speed, conduction);
      spread += outward * speed;
      exchange += (1 + plain.steepness) / 2 * abs(speed) + conduction;
    }
    Centre<T> const centre = band.centre(I);
    Held const& held = bodies[centre.body];
    bool const drawn = held.fixed && (centre.open < 1 || centre.friction > 0);
    T const step = plain.tau * plain.per_spacing;
    T const c = plain.c(I);
    // A cut cell gains and loses volume as its wall moves, and with that no value.
    if (band.open.of_cell(I) < 1) loss -= c * spread;
    T const room = volume > T(0.9999) ? 1 : max(volume, step * exchange);
    T const free = volume == 0 ? from_fluid(I)
                               : c - step * loss / room +
                                     plain.tau * plain.source(I) * (drawn ? centre.open : 1);
    if (!drawn) return {free, 0};
    T const wall = T(held.value(resized<3>(grid.centre(I)), time));
    T const pull = step * plain.per_spacing * plain.diffusivity * centre.friction;
    T const change = (wall - free) * (centre.open > 0 ? pull / (1 + pull) : 1);
    return {free + change, centre.deep ? 0 : change / plain.tau};
  }

 private:
  /// A closed cell follows the fluid next to it, to be ready when its wall moves on.
  NUPHAR_INLINE T from_fluid(Index<D> const& I) const {
    Vec<T, 2> total{};
    for (int n = 0; n < 2 * D; ++n) {
      int const j = n / 2;
      int const i = I[j] + 2 * (n % 2) - 1;
      Index<D> const J = with(
          I, j,
          grid.periodic[j] ? (i + grid.size[j]) % grid.size[j] : clamp(i, 0, grid.size[j] - 1));
      total += band.open.of_cell(J) * Vec<T, 2>{plain.c(J), 1};
    }
    return total[1] > 0 ? total[0] / total[1] : plain.c(I);
  }
};

}  // namespace nuphar::detail
