// The tables of a case file for scalars, turbulence and statistics.
#pragma once

#include "case/entry.hpp"
#include "nuphar/flow/setup.hpp"

namespace nuphar::detail {

/// In the order of Quantity, up to the scalars.
inline Words const quantity_names{
    "velocity",      "pressure",      "vorticity",      "divergence",  "distance",
    "lambda2",       "q_criterion",   "helicity",       "strain_rate", "eddy_viscosity",
    "mean_velocity", "mean_pressure", "reynolds_stress"};

/// The setup must have its sides, and for the second of these, its bodies.
void read_models(Entry const& root, Setup& setup);
void read_scalars_on_bodies(Entry const& root, Setup& setup);

}  // namespace nuphar::detail
