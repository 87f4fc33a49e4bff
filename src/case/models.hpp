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

/// Reads the models of the eddies and of the walls. The setup must have its viscosity.
void read_turbulence(Entry const& table, Setup& setup);

/// Reads the sand-grain height of a wall. The setup must know whether it has a wall model.
double read_roughness(Entry const& entry, Setup const& setup);

/// Reads the scalars and the statistics. The setup must have its sides.
void read_models(Entry const& root, Setup& setup);

/// Reads the scalars' fixed values on bodies. The setup must have its bodies.
void read_scalars_on_bodies(Entry const& root, Setup& setup);

/// Refuses the wall model for a fluid whose viscosity it cannot use.
void require_wall_model_fits(Entry const& root, Setup const& setup);

}  // namespace nuphar::detail
