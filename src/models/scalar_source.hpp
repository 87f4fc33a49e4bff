// The source of a scalar, as the product of a factor and, if it varies in space, a field.
#pragma once

#include <utility>

#include "nuphar/exec/loops.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/grid/field.hpp"

namespace nuphar::detail {

template <class T, int D>
class ScalarSource {
 public:
  ScalarSource(Formula const& formula, Grid<D> const& grid)
      : formula_(formula), grid_(grid), program_(store_.add(formula)) {
    if (formula.uses_place()) field_ = Field<T, D>("source", grid);
  }

  Field<T, D> const& field() const { return field_; }

  /// Gives the factor for a stage of length tau at the time t, and fills the field if there is one.
  /// That field holds what the source adds in a time `span`, a power of two that is near enough to
  /// tau for the field to stay within the range of single precision.
  T prepare(double t, double tau) {
    if (!formula_.uses_place()) return T(tau * formula_({}, t));
    double const span = std::exp2(16 * std::round(std::log2(tau) / 16));
    if (std::exchange(span_, span) != span || formula_.uses(Op::t)) {
      Grid<D> const grid = grid_;
      Program const source = program_;
      assign(
          "scalar's source", grid.cells(), field_,
          KOKKOS_LAMBDA(Index<D> I) { return T(span * source(resized<3>(grid.centre(I)), t)); });
    }
    return T(tau / span);
  }

 private:
  Formula const& formula_;
  Grid<D> grid_;
  ProgramStore store_;
  Program program_;
  Field<T, D> field_;
  double span_ = 0;
};

}  // namespace nuphar::detail
