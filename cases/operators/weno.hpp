// Fluxes of fifth order for a conservation law, which do not oscillate at a shock.
#pragma once

#include <nuphar/nuphar.hpp>

/// Gives the value just past c, from five values in a row. It blends three parabolas, with the
/// WENO-Z weights of Borges, Carmona, Costa and Don (2008).
template <class T>
KOKKOS_INLINE_FUNCTION T weno(T a, T b, T c, T d, T e) {
  using namespace nuphar;
  Vec<T, 3> const value{2 * a - 7 * b + 11 * c, -b + 5 * c + 2 * d, 2 * c + 5 * d - e};
  Vec<T, 3> const slope{a - 4 * b + 3 * c, b - d, 3 * c - 4 * d + e};
  Vec<T, 3> const bend{a - 2 * b + c, b - 2 * c + d, c - 2 * d + e};
  auto const rough = vec<3>([&](auto k) { return 13 * square(bend[k]) + 3 * square(slope[k]); });
  auto const weight = vec<3>([&](auto k) {
    return Vec<T, 3>{1, 6, 3}[k] * (1 + abs(rough[0] - rough[2]) * reciprocal(rough[k] + T(1e-20)));
  });
  return dot(weight, value) * reciprocal(6 * (weight[0] + weight[1] + weight[2]));
}

/// Gives the flux through face (I, j). It splits flux(q, j) into two parts that each travel one
/// way, for which `speed` must exceed that of every wave. It reads three cells on either side.
template <class T, int N, int D>
KOKKOS_INLINE_FUNCTION nuphar::Vec<T, N> weno_flux(nuphar::Field<nuphar::Vec<T, N>, D> const& q,
                                                   auto const& flux, T speed, nuphar::Index<D> I,
                                                   int j) {
  using namespace nuphar;
  auto const own = vec<6>([&](auto n) { return q(I + (n - 3) * delta(j)); });
  auto const f = vec<6>([&](auto n) { return flux(own[n], j); });
  return vec<N>([&](auto k) {
    auto const up = vec<6>([&](auto n) { return f[n][k] + speed * own[n][k]; });
    auto const down = vec<6>([&](auto n) { return f[n][k] - speed * own[n][k]; });
    return (weno(up[0], up[1], up[2], up[3], up[4]) +
            weno(down[5], down[4], down[3], down[2], down[1])) /
           2;
  });
}
