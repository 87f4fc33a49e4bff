// Models of the eddy viscosity. Each takes the velocity's gradient g in a cell of width 1.
#pragma once

#include "nuphar/stencil/gradients.hpp"

namespace nuphar::detail {

struct Smagorinsky {
  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    return square(constant) * sqrt(2 * contracted(symmetric_part(g)));
  }
};

/// Nicoud and Ducros's, which vanishes in a plain shear, and so at walls.
struct Wale {
  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    Mat<T, 3> const squared = symmetric_part(multiply(g, g));
    T const d = sqrt(contracted(
        mat<3>([&](auto i, auto j) { return squared[i][j] - (i == j ? trace(squared) / 3 : 0); })));
    T const s = contracted(symmetric_part(g));
    return square(constant) * d * d * d / (s * s * sqrt(s) + d * d * sqrt(d) + T(1e-30));
  }
};

/// Vreman's, which does so too. The second invariant of g g^T is a sum of squares.
struct Vreman {
  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    T const invariant = contracted(vec<3>([&](auto i) { return cross(g[i], g[(i + 1) % 3]); }));
    return constant * sqrt(invariant / (contracted(g) + T(1e-30)));
  }
};

}  // namespace nuphar::detail
