#include "output/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/flow/probing.hpp"
#include "output/internal_flow.hpp"

namespace nuphar::detail {
namespace {

/// What a row of the history is made from.
struct RowSource {
  double step = 0;
  double time = 0;
  double dt = 0;
  Diagnostics now;
  std::vector<Pose> poses;
  std::vector<WallReading> readings;         ///< There is one for each probe.
  std::vector<std::vector<double>> scalars;  ///< They are indexed by scalar and then by probe.
  std::vector<Throughput> throughputs;
};

/// Returns zeros of the right sizes, which are enough to list the columns without a flow.
RowSource blank_source(CaseFile const& from) {
  Setup const& setup = from.setup;
  RowSource source;
  source.now.loads.resize(setup.bodies.size());
  for (CarriedScalar const& scalar : setup.scalars) {
    source.now.fluxes.resize(source.now.fluxes.size() + scalar.on_sides.size() +
                             scalar.on_bodies.size() + scalar.heated_sides.size() +
                             scalar.heated_bodies.size());
  }
  source.throughputs.assign(passage_names(setup).size(),
                            {.scalars = std::vector<double>(setup.scalars.size())});
  source.poses.resize(setup.bodies.size());
  source.readings.resize(from.probes.size());
  source.scalars.assign(setup.scalars.size(), std::vector<double>(from.probes.size()));
  return source;
}

RowSource present_source(Stepper& stepper, std::vector<Probe> const& probes) {
  Clock const& clock = stepper.clock();
  RowSource source{static_cast<double>(clock.steps()), clock.time(), clock.last_step(),
                   stepper.diagnostics(), stepper.flow().bodies().poses()};
  source.throughputs = stepper.flow().throughputs();
  if (probes.empty()) return source;
  std::vector<Vec3> places;
  std::ranges::transform(probes, std::back_inserter(places), &Probe::place);
  Probing const probing(stepper.setup(), stepper.flow(), places);
  source.readings = probing.readings();
  for (int k = 0; k < std::ssize(stepper.setup().scalars); ++k) {
    source.scalars.push_back(probing.values({Quantity::scalar, k}));
  }
  return source;
}

void each_probe_column(CaseFile const& from, RowSource const& source, auto const& column) {
  for (std::size_t n = 0; n < from.probes.size(); ++n) {
    std::string const& name = from.probes[n].name;
    for (int j = 0; j < from.setup.dimensions; ++j)
      column(source.readings[n].velocity[j], name, '.', "uvw"[j]);
    column(source.readings[n].pressure, name, ".p");
    for (std::size_t k = 0; k < source.scalars.size(); ++k)
      column(source.scalars[k][n], name, '.', from.setup.scalars[k].name);
  }
}

void each_flux_column(Setup const& setup, Diagnostics const& now, auto const& column) {
  auto flux = now.fluxes.begin();
  for (CarriedScalar const& scalar : setup.scalars) {
    auto const add = [&](auto const& sides, auto const& bodies) {
      for (auto const& side : sides)
        column(*flux++, scalar.name, '.', setup.sides[side.first].name(), ".flux");
      for (auto const& body : bodies)
        column(*flux++, scalar.name, '.', setup.bodies[body.first].name, ".flux");
    };
    add(scalar.on_sides, scalar.on_bodies);
    add(scalar.heated_sides, scalar.heated_bodies);
  }
}

void each_passage_column(Setup const& setup, std::vector<Throughput> const& all,
                         auto const& column) {
  auto const names = passage_names(setup);
  for (std::size_t n = 0; n < all.size(); ++n) {
    column(all[n].flow_rate, names[n], ".flow_rate");
    column(all[n].pressure, names[n], ".p");
    for (std::size_t k = 0; k < setup.scalars.size(); ++k)
      column(all[n].scalars[k], names[n], '.', setup.scalars[k].name);
  }
}

/// Calls column(value, parts of its name...) for each column in turn.
void each_column(CaseFile const& from, RowSource const& source, double reference_velocity,
                 auto const& column) {
  Setup const& setup = from.setup;
  Diagnostics const& now = source.now;
  column(source.step, "step");
  column(source.time, "time");
  column(source.dt, "dt");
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
    Pose const& pose = source.poses[n];
    along(now.loads[n].force, ".f");
    about(now.loads[n].moment, ".m");
    along(now.loads[n].pressure_force, ".f", "_pressure");
    about(now.loads[n].pressure_moment, ".m", "_pressure");
    along(pose.position, ".");
    about(pose.angles, ".r");
  }
  each_probe_column(from, source, column);
  each_passage_column(setup, source.throughputs, column);
  each_flux_column(setup, now, column);
  for (std::size_t n = 0; n < setup.controls->states.size(); ++n)
    column(setup.controls->states[n].now.value, "controls.", setup.controls->settings[n].name);
}

}  // namespace

std::vector<std::string> history_header(CaseFile const& from) {
  std::vector<std::string> names;
  each_column(from, blank_source(from), 1, [&](double /*value*/, auto const&... parts) {
    names.push_back((std::string() + ... + parts));
  });
  std::set<std::string> seen;
  for (std::string const& name : names) {
    if (seen.insert(name).second) continue;
    throw from.placed(
        KeyError("scalar", fmt::format("the history would have two columns {}. Rename a scalar, a "
                                       "probe, a port, a section or a body.",
                                       name)));
  }
  return names;
}

std::vector<double> history_row(Stepper& stepper, CaseFile const& from, Scales const& scales) {
  std::vector<double> values;
  each_column(from, present_source(stepper, from.probes), scales.velocity,
              [&](double value, auto const&... /*parts*/) { values.push_back(value); });
  return values;
}

}  // namespace nuphar::detail
