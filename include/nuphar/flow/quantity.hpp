// Names the quantities that can be sampled from a flow.
#pragma once

namespace nuphar::detail {

/// A kind of quantity. The flow itself computes those up to `strain_rate`. Its models supply the
/// rest, from `eddy_viscosity` on.
enum class Quantity {
  velocity,
  pressure,
  vorticity,
  divergence,
  distance,
  lambda2,
  q_criterion,
  helicity,
  strain_rate,
  eddy_viscosity,
  mean_velocity,
  mean_pressure,
  reynolds_stress,
  scalar,
  mean_scalar,
  own_viscosity  ///< What a program's closure adds to the viscosity. A case file cannot name it.
};

/// One quantity to sample: its kind and, for a scalar, which of the case's scalars it is.
struct Item {
  Quantity quantity;
  int scalar;  ///< The index of the scalar, for the kinds `scalar` and `mean_scalar`.

  Item(Quantity kind, int number = 0) : quantity(kind), scalar(number) {}

  bool is_statistic() const {
    return quantity == Quantity::mean_scalar ||
           (quantity >= Quantity::mean_velocity && quantity <= Quantity::reynolds_stress);
  }

  /// Returns how many components the quantity has. A vector has three, even in 2D. The Reynolds
  /// stress has six, in VTK's order: xx, yy, zz, xy, yz and xz.
  int components() const {
    if (quantity == Quantity::reynolds_stress) return 6;
    return quantity == Quantity::velocity || quantity == Quantity::vorticity ||
                   quantity == Quantity::mean_velocity
               ? 3
               : 1;
  }
};

}  // namespace nuphar::detail
