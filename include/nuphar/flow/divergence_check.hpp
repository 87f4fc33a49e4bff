// Checks that the velocity after a step is really free of divergence. A pressure solve only updates
// its residual, and so cannot see the round-off that a runaway pressure leaves in the velocity.
#pragma once

#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/state.hpp"

namespace nuphar::detail {

/// Throws if the divergence is far above what the step's last solve, with this report, accounts
/// for. An ordinary step passes on its diagnostics alone.
template <class T, int D, class H>
void require_solved(Block<T, D, H> const& block, Diagnostics const& now,
                    SolveReport const& report) {
  // The pressure sums the changes of velocity along the grid, and so has this much round-off.
  double const length = max<D>([&](auto j) { return block.grid.size[j]; });
  double const round_off = std::numeric_limits<Real<T>>::epsilon() * length *
                           max(report.scale, report.first_residual * std::sqrt(length));
  double const allowed = 100 * report.target + 10 * round_off + 2 * report.left_out;
  if (!(now.rms_divergence > allowed)) return;

  // The diagnostics also count the closed cells inside bodies, which the flow does not feel.
  auto const u = block.u;
  Dilatation<T, D> const dilatation = block.walls.band().dilatation;
  ScaledWeights<Real<T>, D, Values<Openness<T, D>>> const w{block.projection.box(),
                                                            {block.walls.band().open}};
  auto const size = KOKKOS_LAMBDA(Index<D> I) {
    return diagonal(w, I) > 0 ? double{value_of(divergence(u, I) - dilatation(I))} : 0.0;
  };
  double const squares = reduce(
      "divergence", block.grid.cells(), KOKKOS_LAMBDA(Index<D> I) { return square(size(I)); });
  double const rms = std::sqrt(squares / static_cast<double>(block.grid.cells().size()));
  if (rms > allowed) refuse_divergence(rms / report.target, place_of_largest(block.grid, size), D);
}

}  // namespace nuphar::detail
