// The models of the eddy viscosity. Each takes the velocity's gradient g in a cell of width 1,
// scaled to a size of about 1, so the tiny numbers that guard the divisions assume no unit. To add
// a model, write a struct like these and append it to EddyModels. A case file can then name it.
#pragma once

#include "nuphar/core/type_list.hpp"
#include "nuphar/stencil/gradients.hpp"

namespace nuphar::detail {

struct Smagorinsky {
  static constexpr char const* name = "smagorinsky";
  static constexpr double default_constant = 0.17;

  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    return square(constant) * quick_root(2 * contracted(symmetric_part(g)));
  }
};

/// The WALE model of Nicoud and Ducros vanishes in a plain shear, and so at walls.
struct Wale {
  static constexpr char const* name = "wale";
  static constexpr double default_constant = 0.5;

  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    Mat<T, 3> const squared = symmetric_part(multiply(g, g));
    T const d = quick_root(contracted(mat<3>([&](auto i, auto j) {
      return squared[i][j] - (i == j ? trace(squared) * T(1.0 / 3) : 0);
    })));
    T const s = contracted(symmetric_part(g));
    return square(constant) * d * d * d *
           reciprocal(s * s * quick_root(s) + d * d * quick_root(d) + T(1e-30));
  }
};

/// Vreman's model also vanishes in a plain shear. The second invariant of g g^T is computed as a
/// sum of squares, so round-off cannot make it negative.
struct Vreman {
  static constexpr char const* name = "vreman";
  static constexpr double default_constant = 0.07;

  template <class T>
  NUPHAR_INLINE T operator()(Mat<T, 3> const& g, T constant) const {
    T const invariant = contracted(vec<3>([&](auto i) { return cross(g[i], g[(i + 1) % 3]); }));
    return constant * quick_root(invariant * reciprocal(contracted(g) + T(1e-30)));
  }
};

using EddyModels = TypeList<Smagorinsky, Wale, Vreman>;

}  // namespace nuphar::detail
