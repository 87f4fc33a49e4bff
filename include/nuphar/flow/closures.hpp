// The closures of a program that run as loops of their own. The solver calls them through
// std::function, so it need not be compiled again for them.
#pragma once

#include <map>

#include "nuphar/flow/view.hpp"

namespace nuphar::detail {

/// Stores a value in each cell of a field, as a function of the flow, and starts to find the
/// largest of them. The caller must wait for that.
template <class T, int D>
using CellLaw = std::function<Pending<1, 0>(FlowView<T, D> const&, Field<T, D> const&)>;

/// Stores a velocity on the lower faces of all cells.
template <class T, int D>
using VelocityLaw = std::function<void(FaceField<T, D> const&)>;

/// Makes a law of formula(flow, I).
template <class T, int D, class Formula>
struct LawOf {
  char const* label;
  Formula formula;

  Pending<1, 0> operator()(FlowView<T, D> const& flow, Field<T, D> const& out) const {
    Formula const own = formula;
    return start_reduction<1, 0>(
        label, flow.grid.cells(), KOKKOS_LAMBDA(Index<D> I) { return T(own(flow, I)); },
        KOKKOS_LAMBDA(Index<D> I, T value) { return Vec<Real<T>, 1>{value_of(out(I) = value)}; });
  }
};

/// Each of these is empty unless the program has given it. Scalars go by their numbers.
template <class T, int D>
struct Closures {
  CellLaw<T, D> viscosity;
  CellLaw<T, D> eddy_viscosity;
  std::map<int, CellLaw<T, D>> scalar_sources;
  std::map<int, std::function<void(Field<double, D> const&)>> initial_scalars;
  VelocityLaw<T, D> initial_velocity;
};

}  // namespace nuphar::detail
