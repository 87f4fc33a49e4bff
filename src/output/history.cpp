#include "output/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/flow/probing.hpp"
#include "nuphar/io/csv.hpp"

namespace nuphar::detail {
namespace {

void each_probe_column(Stepper& stepper, std::vector<Probe> const& probes, auto const& column) {
  if (probes.empty()) return;
  Setup const& setup = stepper.setup();
  std::vector<Vec3> places;
  std::ranges::transform(probes, std::back_inserter(places), &Probe::place);
  Probing const probing(setup, stepper.flow(), places);
  auto const readings = probing.readings();
  std::vector<std::vector<double>> scalars(setup.scalars.size());
  for (int k = 0; k < std::ssize(scalars); ++k) scalars[k] = probing.values({Quantity::scalar, k});
  for (std::size_t n = 0; n < probes.size(); ++n) {
    for (int j = 0; j < setup.dimensions; ++j)
      column(readings[n].velocity[j], probes[n].name, '.', "uvw"[j]);
    column(readings[n].pressure, probes[n].name, ".p");
    for (std::size_t k = 0; k < scalars.size(); ++k)
      column(scalars[k][n], probes[n].name, '.', setup.scalars[k].name);
  }
}

void each_flux_column(Setup const& setup, Diagnostics const& now, auto const& column) {
  auto flux = now.fluxes.begin();
  for (CarriedScalar const& scalar : setup.scalars) {
    for (auto const& side : scalar.on_sides)
      column(*flux++, scalar.name, '.', setup.sides[side.first].name(), ".flux");
    for (auto const& body : scalar.on_bodies)
      column(*flux++, scalar.name, '.', setup.bodies[body.first].name, ".flux");
  }
}

/// Calls column(value, parts of its name...) for each column in turn.
void each_column(Stepper& stepper, CaseFile const& from, double reference_velocity,
                 auto const& column) {
  Setup const& setup = stepper.setup();
  Clock const& clock = stepper.clock();
  Diagnostics const& now = stepper.diagnostics();
  column(static_cast<double>(clock.steps()), "step");
  column(clock.time(), "time");
  column(clock.last_step(), "dt");
  column(now.kinetic_energy, "kinetic_energy");
  column(now.dissipation, "dissipation");
  for (int j = 0; j < setup.dimensions; ++j) column(now.mean_velocity[j], "mean_", "uvw"[j]);
  column(now.max_divergence / reference_velocity, "max_divergence");
  column(now.pressure_cycles, "pressure_cycles");
  for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
    std::string const& name = setup.bodies[n].name;
    auto const along = [&](Vec3 const& v, char const* prefix, char const* suffix = "") {
      for (int j = 0; j < setup.dimensions; ++j) column(v[j], name, prefix, "xyz"[j], suffix);
    };
    auto const about = [&](Vec3 const& v, char const* prefix, char const* suffix = "") {
      for (int j = setup.dimensions == 2 ? 2 : 0; j < 3; ++j) {
        column(v[j], name, prefix, "xyz"[j], suffix);
      }
    };
    Pose const& pose = stepper.flow().bodies().poses()[n];
    along(now.loads[n].force, ".f");
    about(now.loads[n].moment, ".m");
    along(now.loads[n].pressure_force, ".f", "_pressure");
    about(now.loads[n].pressure_moment, ".m", "_pressure");
    along(pose.position, ".");
    about(pose.angles, ".r");
  }
  each_probe_column(stepper, from.probes, column);
  each_flux_column(setup, now, column);
}

}  // namespace

std::string history_header(Stepper& stepper, CaseFile const& from) {
  std::vector<std::string> names;
  each_column(stepper, from, 1, [&](double /*value*/, auto const&... parts) {
    names.push_back((std::string() + ... + parts));
  });
  std::set<std::string> seen;
  for (std::string const& name : names) {
    if (seen.insert(name).second) continue;
    throw from.placed(KeyError(
        "scalar",
        fmt::format("the history would have two columns {}. Rename a scalar, a probe or a body.",
                    name)));
  }
  return csv_line(names);
}

std::string history_row(Stepper& stepper, CaseFile const& from, Scales const& scales) {
  std::vector<double> values;
  each_column(stepper, from, scales.velocity,
              [&](double value, auto const&... /*parts*/) { values.push_back(value); });
  return csv_line(values);
}

}  // namespace nuphar::detail
