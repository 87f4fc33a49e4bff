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

  NUPHAR_INLINE T operator()(Index<D> const& I) const {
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

  /// In an empty box, the weights along y and z are 1 in all cells that touch no side of those
  /// axes.
  struct Inner {
    Vec<T, 2> along_x;
    Vec<T, 2> omega;

    NUPHAR_INLINE T swept(Index<D> const& I, auto const& z, T r, T factor) const {
      auto const w = [&](Index<D> const& J, int j) { return j == 0 ? along_x[J[0] - I[0]] : T(1); };
      return relaxed(w, Constant<T>{r}, z, I, factor);
    }
    NUPHAR_INLINE T first(Index<D> const& I, auto const& z, T r) const {
      return swept(I, z, r, omega[0]);
    }
    NUPHAR_INLINE T second(Index<D> const& I, auto const& z, T r) const {
      return swept(I, z, r, omega[1]);
    }
  };

  NUPHAR_INLINE bool is_inner(Index<D> const& I, Index<D> const& J) const {
    return sum<D>([&](auto j) { return int{j > 0 && (I[j] < 1 || J[j] > w.size[j] - 2)}; }) == 0;
  }

  NUPHAR_INLINE Inner inner_at(Index<D> const& I) const {
    bool const is_live = I[0] >= live.lower[0] && I[0] < live.upper[0];
    return {{w(I, 0), w(I + delta(0), 0)}, {is_live ? omega[0] : T(0), omega[1]}};
  }
};

}  // namespace nuphar::detail
