// The tables of a case file for scalars, turbulence and statistics.
#pragma once

#include "case/entry.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// These are the names of the values of Quantity that come before the scalars, in the same order.
inline Words const quantity_names{
    "velocity",      "pressure",      "vorticity",      "divergence",  "distance",
    "lambda2",       "q_criterion",   "helicity",       "strain_rate", "eddy_viscosity",
    "mean_velocity", "mean_pressure", "reynolds_stress"};

/// Reads the scalars, the turbulence model and the statistics. The setup must have its sides.
void read_models(Entry const& root, Setup& setup);

/// Reads the scalars' fixed values on bodies. The setup must have its bodies.
void read_scalars_on_bodies(Entry const& root, Setup& setup);

}  // namespace nuphar::detail
