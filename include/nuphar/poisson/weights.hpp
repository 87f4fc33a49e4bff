// The operator of the Poisson problem, -div(w grad p), and the weights w on faces that define it.
#pragma once

#include "nuphar/grid/grid.hpp"
#include "nuphar/stencil/operators.hpp"

namespace nuphar::detail {

/// Gives -div(w grad p) in cell I.
template <int D>
NUPHAR_INLINE auto poisson(auto const& w, auto const& p, Index<D> const& I) {
  return -divergence([&](Index<D> const& J, int j) { return w(J, j) * gradient(p, J, j); }, I);
}

/// Gives the operator's diagonal. It is zero in a cell with no open face, and such a cell is
/// skipped.
template <int D>
NUPHAR_INLINE auto diagonal(auto const& w, Index<D> const& I) {
  return sum<D>([&](auto j) { return w(I, j) + w(I + delta(j), j); });
}

/// For the low and the high side of each axis, whether p is given there (Dirichlet). Its value on
/// the side is then held in p's ghosts. Other sides are periodic or closed (Neumann).
template <int D>
using FixedSides = Vec<Vec<bool, 2>, D>;

/// The weights of an empty box: 1 inside and across periodic sides, 0 on closed sides, and 2 on
/// fixed ones, which lie half a cell from the nearest centre.
template <class T, int D>
struct BoxWeights {
  Index<D> size;
  Vec<Vec<T, 2>, D> side{};

  BoxWeights(Grid<D> const& grid, FixedSides<D> const& fixed) : size(grid.size) {
    for (int j = 0; j < D; ++j) {
      for (int s = 0; s < 2; ++s) {
        side[j][s] = grid.periodic[j] ? T(size[j] > 1) : T(fixed[j][s] ? 2 : 0);
      }
    }
  }

  NUPHAR_INLINE T operator()(Index<D> const& I, int j) const {
    // Selections here would keep g++ from vectorising.
    T const low = T(max(1 - I[j], 0));
    T const high = T(max(I[j] + 1 - size[j], 0));
    return 1 + low * (side[j][0] - 1) + high * (side[j][1] - 1);
  }
};

/// The weights of a box, each times a factor of its face.
template <class T, int D, class Factor>
struct ScaledWeights {
  BoxWeights<T, D> box;
  Factor factor;

  NUPHAR_INLINE auto operator()(Index<D> const& I, int j) const { return box(I, j) * factor(I, j); }
};

/// A medium gives the solver its weights. `weights` holds everywhere. `each_part` calls
/// visit(cells, w) for parts that make up a region, each with the cheapest w that holds there.
/// This plain medium has a single part.
template <class Weights>
struct Medium {
  /// If a medium closes faces, the solver has to look out for pockets.
  static constexpr bool closes_faces = false;

  Weights weights;

  void each_part(auto const& region, auto const& visit) const { visit(region, weights); }
};

}  // namespace nuphar::detail
