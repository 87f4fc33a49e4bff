// How a scalar is stored, so that single precision keeps its digits. The scalar in cell I is
//
//   offset + values(I) + remainders(I).
//
// The offset keeps the values as small as their differences, as for a temperature in kelvins. The
// remainders collect changes that are too small to show in the values, until they add up to one
// that does. That is Kahan's compensated summation.
#pragma once

#include <string>
#include <utility>

#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/archive.hpp"
#include "nuphar/grid/field.hpp"

namespace nuphar::detail {

/// Chooses the offset for a scalar that lies between `low` and `high`. An offset serves if it is no
/// further from that range than the range is wide. Zero is preferred, and then the present offset.
inline double offset_for(double low, double high, double present) {
  if (!std::isfinite(high - low)) return present;
  for (double const offset : {0.0, present}) {
    if (max(low - offset, offset - high) <= high - low) return offset;
  }
  return clamp(0.0, low, high);
}

template <class T, int D>
struct StoredScalar {
  Field<T, D> values;
  Field<T, D> remainders;
  double offset = 0;
  int steps_until_review = 0;  ///< The steps until the offset is next compared with the range.
  // Of a refined flow's blocks, only the base grid keeps the next two up to date.
  double time = 0;
  Vec<double, 2> covered{};  ///< The scalar and the volume in insulated solids at that time.

  /// Sets the scalar to exact(I), which is a double, and chooses an offset for it.
  template <class Exact>
  void set(Grid<D> const& grid, Exact const& exact) {
    auto const extremes = reduce_max(
        "scalar's range", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
          double const value = exact(I);
          return Vec<double, 2>{-value, value};
        });
    offset = offset_for(-extremes[0], extremes[1], 0);
    double const zero = offset;
    assign(
        "initial scalar", grid.cells(), values,
        KOKKOS_LAMBDA(Index<D> I) { return T(exact(I) - zero); });
  }

  /// Changes the offset and leaves the scalar as it is. The ghosts must then be filled again.
  void move_offset(Grid<D> const& grid, double new_offset) {
    double const shift = std::exchange(offset, new_offset) - new_offset;
    auto const c = values;
    auto const rest = remainders;
    for_each(
        "scalar's offset", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
          double const exact = (c(I) + shift) + rest(I);
          c(I) = T(exact);
          rest(I) = T(exact - c(I));
        });
  }

  void serialize(Archive& archive, std::string const& folder) {
    archive.field(folder + "values", raw_field(values));
    if (archive.takes(folder + "offset")) {
      archive.record(folder + "offset", offset, steps_until_review);
      archive.field(folder + "remainders", raw_field(remainders));
    } else {
      // A checkpoint of format 1 holds the scalar itself in the values.
      offset = 0;
      steps_until_review = 0;
      remainders.fill(0);
    }
  }
};

/// Adds the changes of a Runge-Kutta stage to a scalar. Each stage adds a share of its change to
/// the remainders, so they come to hold the change over the whole step. The last stage adds that to
/// the values from the step's start, and leaves in the remainders what is lost in rounding.
template <class T, int D>
struct StageResult {
  /// With more cells of a stage, a GPU's thread would take so many registers that too few run.
  static constexpr int column_depth = 2;

  Field<T, D> base;  ///< The stage's input, or for the last stage the values at the step's start.
  Field<T, D> out;
  Field<T, D> remainders;
  T weight;  ///< The share of a stage's change that counts towards the step's change.
  T last;    ///< This is 1 for the last stage and 0 for the others, so that loops need no branch.

  /// Gives the new value and the new remainder of cell I.
  NUPHAR_INLINE Vec<T, 2> after(Index<D> const& I, T change) const {
    T const total = remainders(I) + weight * change;
    T const value = base(I) + (last * total + (1 - last) * change);
    return {value, total - last * (value - base(I))};
  }

  NUPHAR_INLINE void set(Index<D> const& I, Vec<T, 2> const& result) const {
    out(I) = result[0];
    remainders(I) = result[1];
  }
};

}  // namespace nuphar::detail
