// Loops over the whole of a field, whatever kind of place its values lie at.
#pragma once

#include "nuphar/grid/ghosts.hpp"

namespace nuphar {
namespace detail {

/// Gives all components of a formula in one cell.
template <class Out, class Formula>
struct AllComponents {
  using Parts = ComponentsOf<Out>;

  Formula formula;

  NUPHAR_INLINE auto operator()(Index<Out::dimensions> const& I) const {
    return vec<Parts::count>([&](auto c) { return typename Out::Value(Parts::of(formula, I, c)); });
  }
};

template <class Out>
struct StoreComponents {
  using Parts = ComponentsOf<Out>;

  Out out;

  NUPHAR_INLINE void set(Index<Out::dimensions> const& I, auto const& values) const {
    each<Parts::count>([&](auto c) { Parts::of(out, I, c) = values[c]; });
  }
};

/// Stores those components of a formula that lie on an upper side of the domain. Their cells are
/// ghosts.
template <int D, class Out, class Formula>
void assign_on_upper_sides(Label label, Grid<D> const& grid, Out const& out,
                           Formula const& formula) {
  using Parts = ComponentsOf<Out>;
  Region<D> done = grid.cells();
  for (int j = 0; j < D; ++j) {
    if (grid.periodic[j]) continue;
    for_each(
        label, share_of(done.along(j, grid.size[j], grid.size[j] + 1)), KOKKOS_LAMBDA(Index<D> I) {
          each<Parts::count>([&](auto c) {
            if (grid.has(I, Parts::place(c)))
              Parts::of(out, I, c) = typename Out::Value(Parts::of(formula, I, c));
          });
        });
    ++done.upper[j];
  }
}

}  // namespace detail

/// Sets a field at all of its places in the domain and on the sides. The formula is called as the
/// field is: with (I) for centres and corners, and with (I, j) for faces and edges.
template <int D, class Out, class Formula>
void assign(detail::Label label, Grid<D> const& grid, Out const& out, Formula const& formula) {
  detail::require_kind<Out::staggering, Formula>();
  static_assert(
      detail::ComponentsOf<Out>::have_axes ? std::is_invocable_v<Formula const&, Index<D>, int>
                                           : std::is_invocable_v<Formula const&, Index<D>>,
      "When assign is given a grid, the formula takes what the field takes: "
      "(Index<D> I) for centres and corners, and (Index<D> I, int j) for faces and edges.");
  detail::require_grid(label.name, grid, out);
  if constexpr (requires { raw_field(formula); }) detail::require_grid(label.name, grid, formula);
  assign(label, grid.cells(), detail::StoreComponents<Out>{out},
         detail::AllComponents<Out, Formula>{formula});
  if constexpr (Out::staggering != detail::Staggering::centres)
    detail::assign_on_upper_sides(label, grid, out, formula);
}

/// Exchanges the values of two fields, ghosts included. Unlike after std::swap, all copies of the
/// fields see the change, and so do the closures that captured them.
template <class AnyField>
void swap_values(AnyField const& a, AnyField const& b) {
  using Parts = detail::ComponentsOf<AnyField>;
  constexpr int D = AnyField::dimensions;
  if (raw_field(a).grid_size != raw_field(b).grid_size ||
      raw_field(a).ghosts != raw_field(b).ghosts) {
    throw Error(Error::Kind::bad_input,
                "swap_values got fields of two different grids. Make both from the same grid.");
  }
  for_each(
      "swap values", Region<D>{stored_cells(a).lower, stored_cells(a).upper},
      KOKKOS_LAMBDA(Index<D> I) {
        each<Parts::count>([&](auto c) {
          auto const first = Parts::of(a, I, c);
          Parts::of(a, I, c) = Parts::of(b, I, c);
          Parts::of(b, I, c) = first;
        });
      });
}

}  // namespace nuphar
