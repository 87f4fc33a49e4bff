#include "history.hpp"

#include "nuphar/io/csv.hpp"

namespace nuphar::detail {
namespace {

/// Calls column(value, parts of its name...) for each column in turn.
void each_column(Stepper const& stepper, double reference_velocity, auto const& column) {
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
    Pose const& pose = now.poses[n];
    along(now.loads[n].force, ".f");
    about(now.loads[n].moment, ".m");
    along(now.loads[n].pressure_force, ".f", "_pressure");
    about(now.loads[n].pressure_moment, ".m", "_pressure");
    along(pose.position, ".");
    about(pose.angles, ".r");
  }
}

}  // namespace

std::string history_header(Stepper const& stepper) {
  std::vector<std::string> names;
  each_column(stepper, 1, [&](double /*value*/, auto const&... parts) {
    names.push_back((std::string() + ... + parts));
  });
  return csv_line(names);
}

std::string history_row(Stepper const& stepper, Scales const& scales) {
  std::vector<double> values;
  each_column(stepper, scales.velocity,
              [&](double value, auto const&... /*parts*/) { values.push_back(value); });
  return csv_line(values);
}

}  // namespace nuphar::detail
