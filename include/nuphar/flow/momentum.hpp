// Convection and diffusion of momentum, in flux form.
#pragma once

#include "nuphar/grid/fluxes.hpp"
#include "nuphar/stencil/limiters.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

/// Twice the flux of momentum along j. Component i passes between faces (I - delta(j), i) and
/// (I, i).
template <class T, class Scheme>
struct MomentumFlux {
  T diffusion;  ///< Twice the viscosity over the spacing.
  Scheme scheme;

  template <int D>
  NUPHAR_INLINE Vec<T, D> operator()(auto const& u, Index<D> const& I, int j) const {
    return vec<D>([&](auto i) {
      T const carrier = u(I, j) + u(I - delta(i), j);
      T const low = u(I - delta(j), i);
      T const high = u(I, i);
      T const below = low - u(I - 2 * delta(j), i);
      T const above = u(I + delta(j), i) - high;
      // A scheme is an odd function, so one call serves a flow in either direction.
      bool const rising = carrier > 0;
      return carrier * (rising ? low : high) +
             abs(carrier) * T(scheme(rising ? below : above, high - low)) -
             diffusion * (high - low);
    });
  }
};

/// Gives the viscosity at the place of the flux of component i along j, which lies between faces
/// (I - delta(j), i) and (I, i). That is the centre of a cell if i = j, and otherwise an edge.
template <class T, int D>
NUPHAR_INLINE T viscosity_between(Field<T, D> const& nu, Index<D> const& I, int i, int j) {
  if (i == j) return nu(I - delta(i));
  return (nu(I) + nu(I - delta(i)) + nu(I - delta(j)) + nu(I - delta(i) - delta(j))) / 4;
}

/// The stress that acts on each component across axis j, for a spacing of 1.
template <class T, int D>
struct AddedStress {
  Field<T, D> nu;

  NUPHAR_INLINE Vec<T, D> operator()(auto const& u, Index<D> const& I, int j) const {
    return vec<D>([&](auto i) {
      return viscosity_between(nu, I, i, j) * (shear(u, I, i, j) + shear(u, I, j, i));
    });
  }
};

/// A MomentumFlux less the stress of an added viscosity. `factor` is 2 over the spacing.
template <class T, int D, class Scheme>
struct StressedFlux {
  MomentumFlux<T, Scheme> plain;
  AddedStress<T, D> stress;
  T factor;

  NUPHAR_INLINE Vec<T, D> operator()(auto const& u, Index<D> const& I, int j) const {
    return plain(u, I, j) - factor * stress(u, I, j);
  }
};

/// The terms of next = mix (base + u) + tau (convection and diffusion of u + g + source). The
/// fields `next` and `base` may be the same.
template <class T, int D>
struct MomentumUpdate {
  FaceField<T, D> base;
  FaceField<T, D> u;
  FaceField<T, D> next;
  Real<T> mix;
  Real<T> tau;
  Vec<Real<T>, D> g;
};

/// `flux` is a MomentumFlux or a StressedFlux.
template <class T, int D, class Term, class Flux>
void update_momentum(Grid<D> const& grid, MomentumUpdate<T, D> const& update, Term const& source,
                     Flux const& flux) {
  auto const half_per_spacing = Real<T>(0.5 / grid.spacing);
  bool const has_base = raw_field(update.base).origin != raw_field(update.u).origin;
  assign_from_fluxes(
      traffic<T>("momentum", (has_base ? 3 : 2) * D), grid, update.next, update.u, flux,
      KOKKOS_LAMBDA(Index<D> I, Vec<T, D> const& u, Vec<T, D> const& loss) {
        return vec<D>([&](auto i) {
          return update.mix * (update.base(I, i) + u[i]) +
                 update.tau * (update.g[i] + source(I, i) - loss[i] * half_per_spacing);
        });
      });
}

/// Gives the largest acceleration from a source, as the sum of the sizes of its components.
template <int D, class Term>
double largest_source(Grid<D> const& grid, Term const& source) {
  return reduce_max(
      "largest source", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return sum<D>([&](auto i) { return abs(value_of(source(I, i))); });
      });
}

}  // namespace nuphar::detail
