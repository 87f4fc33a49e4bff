#include "output/internal_flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

namespace nuphar::detail {
namespace {

/// A permeability under so many squared cells is the solver's round-off, and no path's.
constexpr double least_permeability = 1e-6;

}  // namespace

bool is_internal(Setup const& setup, Survey const& survey) {
  bool const passes =
      survey.inflow_speed > 0 ||
      std::ranges::any_of(setup.sides, [](Side const& side) { return side.pressure.has_value(); });
  return !setup.ports.empty() || (passes && std::ranges::all_of(setup.bodies, &Body::invert) &&
                                  !(setup.bodies.empty() && setup.sections.empty()));
}

double inlet_width(Setup const& setup, Survey const& survey) {
  return setup.dimensions == 2 ? survey.inflow_area : sqrt(4 / pi * survey.inflow_area);
}

double typical_viscosity(Setup const& setup, Scales const& scales) {
  // This is the strain rate on the wall of a pipe.
  double const viscosity = setup.viscosity_at(8 * scales.velocity / scales.length);
  return viscosity > 0 ? viscosity : setup.viscosity;
}

double reynolds_of(CaseFile const& from, Survey const& survey, Scales scales, double speed) {
  Setup const& setup = from.setup;
  if (is_internal(setup, survey) && survey.inflow_speed == 0)
    scales.velocity = setup.reference_velocity.value_or(speed);
  bool const on_inlet =
      is_internal(setup, survey) && !from.reference_length && survey.inflow_area > 0;
  return scales.velocity * (on_inlet ? inlet_width(setup, survey) : scales.length) /
         typical_viscosity(setup, scales);
}

double speed_through(Setup const& setup, Survey const& survey, Diagnostics const& now,
                     std::vector<Throughput> const& passages) {
  if (!setup.ports.empty()) {
    auto const ports = std::span(passages).first(setup.ports.size());
    auto const widest =
        std::ranges::max_element(ports, {}, [](auto const& port) { return abs(port.flow_rate); });
    return abs(widest->flow_rate) / survey.ports[widest - ports.begin()].area;
  }
  return norm(now.mean_velocity) / survey.fluid_share(setup);
}

std::vector<std::string> passage_names(Setup const& setup) {
  std::vector<std::string> names;
  std::ranges::transform(setup.ports, std::back_inserter(names), &Port::name);
  std::ranges::transform(setup.sections, std::back_inserter(names), &Section::name);
  return names;
}

std::optional<double> permeability_of(Setup const& setup, Diagnostics const& now) {
  if (setup.bodies.empty() || setup.has_own_viscosity ||
      std::ranges::any_of(setup.bodies, &Body::moves) || setup.acceleration.uses_place() ||
      setup.acceleration.mentions(Op::t))
    return {};
  Vec3 const g = setup.acceleration({}, 0);
  bool const is_periodic =
      sum<3>([&](auto j) { return int{g[j] != 0 && !setup.grid.periodic[j]}; }) == 0;
  if (norm(g) == 0 || !is_periodic) return {};
  double const permeability = setup.viscosity * dot(now.mean_velocity, g) / dot(g, g);
  return abs(permeability) > least_permeability * square(setup.finest_spacing()) ? permeability : 0;
}

void summarise_passages(Setup const& setup, Survey const& survey,
                        std::vector<Throughput> const& now, nlohmann::ordered_json& summary) {
  if (is_internal(setup, survey)) summary["internal"] = true;
  auto const names = passage_names(setup);
  for (std::size_t n = 0; n < now.size(); ++n) {
    auto& own = summary[n < setup.ports.size() ? "ports" : "sections"][names[n]];
    own = {{"flow_rate", now[n].flow_rate}, {"p", now[n].pressure}};
    if (n < setup.ports.size()) own["area"] = survey.ports[n].area;
  }
}

std::string describe_passages(Setup const& setup, std::vector<Throughput> const& now) {
  auto const names = passage_names(setup);
  std::string text;
  for (std::size_t n = 0; n < now.size(); ++n) {
    text += fmt::format("  {:<11}{}: flow rate {:.5g}, pressure {:.8g}",
                        n < setup.ports.size() ? "port" : "section", names[n], now[n].flow_rate,
                        now[n].pressure);
    for (std::size_t k = 0; k < setup.scalars.size(); ++k)
      text += fmt::format(", {} {:.6g}", setup.scalars[k].name, now[n].scalars[k]);
    text += '\n';
  }
  return text;
}

}  // namespace nuphar::detail
