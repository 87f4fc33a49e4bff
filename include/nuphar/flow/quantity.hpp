// What can be read from a flow.
#pragma once

namespace nuphar::detail {

/// Those from the eddy viscosity on belong to the models.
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
  mean_scalar
};

struct Item {
  Quantity quantity;
  int scalar;  ///< Which one, for the last two.

  Item(Quantity kind, int number = 0) : quantity(kind), scalar(number) {}

  /// A stress has xx, yy, zz, xy, yz and xz, in VTK's order.
  int components() const {
    if (quantity == Quantity::reynolds_stress) return 6;
    return quantity == Quantity::velocity || quantity == Quantity::vorticity ||
                   quantity == Quantity::mean_velocity
               ? 3
               : 1;
  }
};

}  // namespace nuphar::detail
