// The source of a scalar, as the product of a factor and, if it varies in space, a field.
#pragma once

#include <utility>

#include "nuphar/exec/loops.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/closures.hpp"

namespace nuphar::detail {

template <class T, int D>
class ScalarSource {
 public:
  /// `law` is what a program adds to the formula, and may be empty.
  ScalarSource(Formula const& formula, CellLaw<T, D> law, Grid<D> const& grid)
      : formula_(formula), law_(std::move(law)), grid_(grid), program_(store_.add(formula)) {
    if (varies()) field_ = Field<T, D>("source", grid);
    if (law_) early_ = Field<T, D>("source", grid);
  }

  bool has_law() const { return static_cast<bool>(law_); }
  bool varies() const { return formula_.uses_place() || has_law(); }
  Field<T, D> const& field() const { return field_; }
  Field<T, D> const& early() const { return early_; }

  /// Evaluates the law at the start of a step. All stages of the step take those values.
  void evaluate_early(FlowView<T, D> const& flow) {
    if (!law_) return;
    law_(flow, early_).await();
    span_ = 0;
  }

  /// Evaluates the law at the end of a step, into `field`.
  void evaluate_late(FlowView<T, D> const& flow) const {
    if (law_) law_(flow, field_).await();
  }

  /// Gives the factor for a stage of length tau at the time t, and fills the field if there is one.
  /// That field holds what the source adds in a time `span`, a power of two that is near enough to
  /// tau for the field to stay within the range of single precision.
  T prepare(double t, double tau) {
    if (!varies()) return T(tau * formula_({}, t));
    double const span = std::exp2(16 * std::round(std::log2(tau) / 16));
    if (std::exchange(span_, span) != span || formula_.uses(Op::t)) {
      Grid<D> const grid = grid_;
      Program const source = program_;
      bool const adds = has_law();
      auto const early = early_;
      assign(
          "scalar's source", grid.cells(), field_, KOKKOS_LAMBDA(Index<D> I) {
            return T(span * (source(resized<3>(grid.centre(I)), t) + (adds ? early(I) : 0)));
          });
    }
    return T(tau / span);
  }

 private:
  Formula const& formula_;
  CellLaw<T, D> law_;
  Grid<D> grid_;
  ProgramStore store_;
  Program program_;
  Field<T, D> field_;
  Field<T, D> early_;
  double span_ = 0;
};

}  // namespace nuphar::detail
