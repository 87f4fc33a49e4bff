// What is told of a flow through something, in place of a drag.
#pragma once

#include <limits>
#include <nlohmann/json_fwd.hpp>

#include "output/scales.hpp"

namespace nuphar::detail {

/// Whether the fluid flows through its walls, and not around bodies.
bool is_internal(Setup const& setup, Survey const& survey);

/// Gives the width of the inlet, or the diameter of a circle that is as large.
double inlet_width(Setup const& setup, Survey const& survey);

/// Gives the viscosity at the strain rate that these scales suggest.
double typical_viscosity(Setup const& setup, Scales const& scales);

/// Gives the Reynolds number. That of an internal flow is on its inlet, unless the case gives a
/// reference length. It is NaN for one that only pressures drive, unless its `speed` is given.
double reynolds_of(CaseFile const& from, Survey const& survey, Scales scales,
                   double speed = std::numeric_limits<double>::quiet_NaN());

/// Gives the mean speed in the port with the largest flow rate, or without ports in all the fluid.
double speed_through(Setup const& setup, Survey const& survey, Diagnostics const& now,
                     std::vector<Throughput> const& passages);

/// Gives the names of the ports and then of the sections.
std::vector<std::string> passage_names(Setup const& setup);

/// Gives the permeability of a periodic sample under a constant acceleration, or else nothing.
std::optional<double> permeability_of(Setup const& setup, Diagnostics const& now);

/// Adds the ports, the sections and the permeability to a summary, if the case has them.
void summarise_passages(Setup const& setup, Survey const& survey,
                        std::vector<Throughput> const& now, nlohmann::ordered_json& summary);

/// Gives a line of text for each port and section.
std::string describe_passages(Setup const& setup, std::vector<Throughput> const& now);

}  // namespace nuphar::detail
