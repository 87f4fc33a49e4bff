// Convection and diffusion of momentum, in flux form.
#pragma once

#include "nuphar/grid/fluxes.hpp"
#include "nuphar/stencil/limiters.hpp"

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

template <class T, int D, class Term, class Scheme>
void update_momentum(Grid<D> const& grid, T const& viscosity, MomentumUpdate<T, D> const& update,
                     Term const& source, Scheme const& scheme) {
  auto const half_per_spacing = Real<T>(0.5 / grid.spacing);
  bool const has_base = raw_field(update.base).origin != raw_field(update.u).origin;
  assign_from_fluxes(
      traffic<T>("momentum", (has_base ? 3 : 2) * D), grid, update.next, update.u,
      MomentumFlux<T, Scheme>{4 * viscosity * half_per_spacing, scheme},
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
