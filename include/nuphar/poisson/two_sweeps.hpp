#pragma once

#include "nuphar/exec/chain.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/poisson/steps.hpp"

namespace nuphar::detail {

/// Two Jacobi sweeps, as a chain. The first also covers one layer of ghosts, so the second needs no
/// exchange. Ghosts beyond the sides are not `live`, and keep their values.
template <class T, int D, class Weights>
struct TwoSweeps {
  Weights w;
  Field<T, D> input;   ///< This is z.
  Field<T, D> source;  ///< This is r.
  Region<D> live;
  Vec<T, 2> omega;

  NUPHAR_INLINE T first(Index<D> const& I, auto const& z, T r) const {
    return relaxed(w, Constant<T>{r}, z, I, live.contains(I) ? omega[0] : T(0));
  }

  NUPHAR_INLINE T second(Index<D> const& I, auto const& z, T r) const {
    return relaxed(w, Constant<T>{r}, z, I, omega[1]);
  }

  /// The weights of an empty box differ only on its sides.
  NUPHAR_INLINE bool is_alike_along_z(Region<D> const& cells) const {
    return cells.lower[D - 1] > 2 && cells.upper[D - 1] < live.upper[D - 1] - 2;
  }

  NUPHAR_INLINE T operator()(Index<D> const& I) const {
    if (diagonal(w, I) == 0) return input(I);
    auto const swept = [&](Index<D> const& J) {
      return live.contains(J) ? first(J, input, source(J)) : input(J);
    };
    T const own = first(I, input, source(I));
    auto const around = vec<D>([&](auto j) {
      return Vec<T, 2>{swept(I - delta(j)), swept(I + delta(j))};
    });
    auto const z = [&](Index<D> const& J) {
      T value = own;
      each<D>([&](auto j) { value = J[j] == I[j] ? value : around[j][int{J[j] > I[j]}]; });
      return value;
    };
    return second(I, z, source(I));
  }
};

}  // namespace nuphar::detail
