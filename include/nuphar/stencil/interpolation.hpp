// Linear interpolation, from one kind of place on the grid to another, and to any point.
#pragma once

#include "nuphar/core/number.hpp"
#include "nuphar/grid/grid.hpp"

namespace nuphar {
namespace detail {

NUPHAR_BEGIN_TAKING_CLOSURES

/// Averages f along axis J and all later axes on which the two places differ.
template <int J, int D>
NUPHAR_INLINE auto averaged(auto const& f, Index<D> const& I, Place from, Place to) {
  if constexpr (J == D) {
    return f(I);
  } else {
    int const step = int{from.is_on_border(J)} - int{to.is_on_border(J)};
    auto const here = averaged<J + 1>(f, I, from, to);
    return step == 0 ? here : (here + averaged<J + 1>(f, I + step * delta(J), from, to)) / 2;
  }
}

NUPHAR_END_TAKING_CLOSURES

/// Blends the values at the corners of a box, with x running fastest. `past` is how far the point
/// lies beyond the lowest corner, as a share of the box. Each call halves the corners along axis J.
template <int J, class T, int N, class R, int D>
NUPHAR_INLINE T blended(Vec<T, N> const& corners, Vec<R, D> const& past) {
  if constexpr (N == 1) {
    return corners[0];
  } else {
    auto const halved = vec<N / 2>([&](auto n) {
      return T(corners[2 * n] + past[J] * (corners[2 * n + 1] - corners[2 * n]));
    });
    return blended<J + 1>(halved, past);
  }
}

/// Gives the place of x in units of cells, counted from the grid's origin.
template <class X, int D>
NUPHAR_INLINE Vec<double, D> in_cells(Grid<D> const& grid, Vec<X, D> const& x) {
  return 1 / grid.spacing * (converted<double>(x) - grid.origin);
}

/// The 2^D values of one place that surround a point.
template <int D>
struct Surrounding {
  Index<D> lowest;
  Vec<double, D> past;  ///< How far the point lies beyond the lowest of them, in cells.

  /// `at` is in cells. `lowest` is kept below `end`, so that a point on the very last value has
  /// cells around it too.
  NUPHAR_INLINE Surrounding(Vec<double, D> const& at, Place place, Index<D> const& end) {
    each<D>([&](auto j) {
      double const from_first = at[j] - (place.is_on_border(j) ? 0 : 0.5);
      lowest[j] = min(static_cast<int>(floor(from_first)), end[j] - 1);
      past[j] = from_first - lowest[j];
    });
  }
};

}  // namespace detail

NUPHAR_BEGIN_TAKING_CLOSURES

/// Returns a formula f(I), whose values lie at the place `from`, at the place `to` of cell I.
template <int D>
NUPHAR_INLINE auto interpolate(auto const& f, Index<D> const& I, Place from, Place to) {
  static_assert(
      !requires { std::remove_cvref_t<decltype(f)>::staggering; },
      "A field knows where its values lie. Leave out the first Place.");
  return detail::averaged<0>(f, I, from, to);
}

NUPHAR_END_TAKING_CLOSURES

/// Returns a Field or a CornerField at the place `to` of cell I.
template <class AnyField, int D>
NUPHAR_INLINE auto interpolate(AnyField const& field, Index<D> const& I, Place to) {
  using Parts = detail::ComponentsOf<AnyField>;
  static_assert(!Parts::have_axes, "Name the component: interpolate(field, I, j, place).");
  return detail::averaged<0>(field, I, Parts::place(0), to);
}

/// Returns component j of a FaceField or an EdgeField at the place `to` of cell I.
template <class AnyField, int D>
NUPHAR_INLINE auto interpolate(AnyField const& field, Index<D> const& I, int j, Place to) {
  using Parts = detail::ComponentsOf<AnyField>;
  static_assert(Parts::have_axes, "This field has no components: interpolate(field, I, place).");
  return detail::averaged<0>([&](Index<D> const& J) { return field(J, j); }, I, Parts::place(j),
                             to);
}

/// Returns a field of any kind at the point x, as a Vec if it has several components. The ghosts
/// must be filled. The result is NaN where this rank's cells and ghosts do not surround x.
template <class AnyField, class X, int D>
NUPHAR_INLINE auto interpolate(Grid<D> const& grid, AnyField const& field, Vec<X, D> const& x) {
  using Parts = detail::ComponentsOf<AnyField>;
  using R = detail::Real<detail::Scalar<typename AnyField::Value>>;
  Region<D> const stored = stored_cells(field);
  Vec<double, D> at = detail::in_cells(grid, x);
  R unknown = 0;
  each<D>([&](auto j) {
    auto const is_held = [&] {
      return at[j] >= stored.lower[j] + 0.5 && at[j] <= stored.upper[j] - 1;
    };
    if (is_held()) return;
    if (grid.periodic[j]) at[j] -= floor(at[j] / grid.size[j]) * grid.size[j];
    if (is_held()) return;
    at[j] = stored.lower[j] + 1;
    unknown = R(NAN);
  });
  Vec<Index<D>, Parts::count> lowest;
  Vec<Vec<R, D>, Parts::count> past;
  each<Parts::count>([&](auto c) {
    detail::Surrounding<D> const around(at, Parts::place(c), stored.upper - filled<D>(1));
    lowest[c] = around.lowest;
    past[c] = detail::converted<R>(around.past) + filled<D>(unknown);
  });
  // All values are read before any is used, so that a GPU may wait for many of them at once.
  auto const corners = vec<Parts::count>([&](auto c) {
    return vec<(1 << D)>([&](auto bits) {
      return Parts::of(field, lowest[c] + vec<D>([&](auto j) { return bits >> j & 1; }), c);
    });
  });
  auto const values =
      vec<Parts::count>([&](auto c) { return detail::blended<0>(corners[c], past[c]); });
  if constexpr (Parts::count > 1) {
    return values;
  } else {
    return values[0];
  }
}

}  // namespace nuphar
