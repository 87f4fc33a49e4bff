// A loop for conservation laws. Each flux belongs to two cells, and the back ends find it once.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/field.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "nuphar/exec/cuda/fluxes.hpp"
#else
#include "nuphar/exec/cpu/fluxes.hpp"
#endif

namespace nuphar::detail {

/// What assign_from_fluxes sets a cell to.
template <class T, int D, class Flux, class Formula>
struct FluxBalance {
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
    KernelScope const scope(label, cells.size());
    march(label.name, cells, out, as_body<Region<D>>(balance));
    if constexpr (NUPHAR_CHECK_BOUNDS) report_fault(label.name);
  } else {
    assign(label, grid.cells(), out, balance);
  }
}

}  // namespace nuphar::detail
