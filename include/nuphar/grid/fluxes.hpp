// A loop for conservation laws. Each flux belongs to two cells, and the tuned back ends compute it
// only once.
#pragma once

#include "nuphar/grid/field.hpp"

#if defined(NUPHAR_TUNED_CUDA)
#include "nuphar/exec/cuda/fluxes.hpp"
#elif defined(NUPHAR_TUNED_CPU)
#include "nuphar/exec/cpu/fluxes.hpp"
#endif

namespace nuphar::detail {

#ifdef NUPHAR_PORTABLE
template <class T, int D>
inline constexpr bool can_march = false;
#endif

/// The value that assign_from_fluxes gives a cell, as a plain formula.
template <class T, int D, class Flux, class Formula>
struct FluxBalance {
  using Value = T;

  FaceField<T, D> u;
  Flux flux;
  Formula formula;

  NUPHAR_INLINE auto operator()(Index<D> const& I) const {
    return formula(I, vec<D>([&](auto i) { return u(I, i); }),
                   sum<D>([&](auto j) { return flux(u, I + delta(j), j) - flux(u, I, j); }));
  }
};

/// Sets `out` to formula(I, the cell's u, its net outflow) in each cell. flux(u, I, j) is a Vec
/// that passes from cell I - delta(j) to I. It gets a view of u, which it may read from two cells
/// below I to one above along j, and one below along another axis.
template <class T, int D, class Flux, class Formula>
void assign_from_fluxes(Label label, Grid<D> const& grid, FaceField<T, D> const& out,
                        FaceField<T, D> const& u, Flux const& flux, Formula const& formula) {
  FluxBalance<T, D, Flux, Formula> const balance{u, flux, formula};
  if constexpr (can_march<T, D>) {
    Region<D> const cells = share_of(grid.cells());
    if (cells.size() == 0) return;
    KernelTimer const timer(label, cells.size());
    march(label.name, cells, out, as_body<Region<D>>(balance));
    if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
  } else {
    assign(label, grid.cells(), out, balance);
  }
}

}  // namespace nuphar::detail
