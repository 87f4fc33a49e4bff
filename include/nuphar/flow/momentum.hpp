// Convection and diffusion of momentum, in flux form.
#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/grid/loops.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {

/// The flux of component i of momentum along j, between faces (I - delta(j), i) and (I, i).
/// `diffusion` is the viscosity over the spacing.
template <class T, int D>
NUPHAR_INLINE T momentum_flux(auto const& u, Index<D> const& I, int i, int j, T diffusion,
                              auto const& scheme) {
  T const carrier = (u(I, j) + u(I - delta(i), j)) / 2;
  T const far_low = u(I - 2 * delta(j), i);
  T const low = u(I - delta(j), i);
  T const high = u(I, i);
  T const far_high = u(I + delta(j), i);
  bool const rising = carrier > 0;
  T const behind = rising ? low - far_low : high - far_high;
  T const carried = (rising ? low : high) + T(scheme(behind, rising ? high - low : low - high));
  return carrier * carried - diffusion * (high - low);
}

/// next = mix (base + u) + tau (convection and diffusion of u + g + source). `next` may be `base`.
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
  auto const per_spacing = Real<T>(1 / grid.spacing);
  T const diffusion = viscosity * per_spacing;
  assign(
      "momentum", grid.cells(), update.next, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto i) {
          T const loss = sum<D>([&](auto j) {
            return momentum_flux(update.u, I + delta(j), i, j, diffusion, scheme) -
                   momentum_flux(update.u, I, i, j, diffusion, scheme);
          });
          return update.mix * (update.base(I, i) + update.u(I, i)) +
                 update.tau * (update.g[i] + source(I, i) - loss * per_spacing);
        });
      });
}

template <class T, int D, class Term>
void update_momentum(Grid<D> const& grid, T const& viscosity, MomentumUpdate<T, D> const& update,
                     Term const& source, Convection scheme) {
  switch (scheme) {
    case Convection::quick: return update_momentum(grid, viscosity, update, source, Quick{});
    case Convection::van_leer: return update_momentum(grid, viscosity, update, source, VanLeer{});
    case Convection::central: return update_momentum(grid, viscosity, update, source, Central{});
  }
}

/// The largest sum of the sizes of a source's components.
template <int D, class Term>
double largest_source(Grid<D> const& grid, Term const& source) {
  return reduce_max(
      "largest source", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return sum<D>([&](auto i) { return abs(value_of(source(I, i))); });
      });
}

}  // namespace nuphar::detail
