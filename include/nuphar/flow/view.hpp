#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/immersed/band.hpp"

namespace nuphar {
namespace detail {

/// Tells kernels where one scalar is. Its value in a cell is the offset plus the stored value.
struct ScalarEntry {
  RawField values;
  double offset;
};

struct ScalarList {
  ScalarEntry const* entries = nullptr;
  int count = 0;
};

}  // namespace detail

/// The flow as a program's kernels read it. It holds until the next step.
template <class T, int D>
class FlowView {
 public:
  Grid<D> grid;
  FaceField<T, D> u;  ///< The velocity, with its ghosts. In a solid it is the body's.
  double time;

  /// `p` is the solver's stored pressure; `level` and `scale` turn it into the case's.
  FlowView(Grid<D> const& cells, FaceField<T, D> const& velocity, double t, Field<T, D> const& p,
           Wide<T> const& level, double scale, detail::Openness<T, D> const& open,
           detail::ScalarList const& scalars = {})
      : grid(cells),
        u(velocity),
        time(t),
        p_(p),
        level_(level),
        scale_(scale),
        open_(open),
        scalars_(scalars) {}

  /// Whether cell I is mostly fluid.
  NUPHAR_INLINE bool is_fluid(Index<D> const& I) const { return open_.is_fluid(I); }

  /// The pressure at the centre of cell I, in the case's units. It means nothing in a solid.
  NUPHAR_INLINE Wide<T> pressure(Index<D> const& I) const {
    return scale_ * (Wide<T>(p_(I)) - level_);
  }

  /// A scalar at the centre of cell I. `number` comes from Case::scalar, and any other gives NaN.
  NUPHAR_INLINE double scalar(int number, Index<D> const& I) const {
    if (number < 0 || number >= scalars_.count) return NAN;
    auto const& [values, offset] = scalars_.entries[number];
    return offset + *reinterpret_cast<detail::Real<T> const*>(values.at(detail::resized<3>(I), 0));
  }

 private:
  Field<T, D> p_;
  Wide<T> level_;
  double scale_;
  detail::Openness<T, D> open_;
  detail::ScalarList scalars_;
};

}  // namespace nuphar
