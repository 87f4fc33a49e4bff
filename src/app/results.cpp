#include "results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "history.hpp"

#include "nuphar/version.hpp"
#include "overview.hpp"

namespace nuphar::detail {

std::vector<std::filesystem::path> earlier_results(std::filesystem::path const& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (char const* name : {"summary.json", "history.csv", "fields.pvd", "case.toml"}) {
    if (exists(folder / name, ignored)) files.push_back(folder / name);
  }
  for (auto const& [name, ending] : {std::pair{"fields", ".vti"},
                                     {"lines", ".csv"},
                                     {"slices", ".vti"},
                                     {"slices", ".pvd"},
                                     {"surfaces", ".vtp"},
                                     {"surfaces", ".pvd"}}) {
    for (auto const& entry :
         std::filesystem::recursive_directory_iterator(folder / name, ignored)) {
      if (entry.path().extension() == ending) files.push_back(entry.path());
    }
  }
  return files;
}

Results::Results(std::filesystem::path folder, CaseFile const& from, Scales const& scales,
                 Stepper& stepper)
    : folder_(std::move(folder)),
      case_(from),
      scales_(scales),
      stepper_(stepper),
      history_(folder_ / "history.csv", OutputFile::Mode::growing),
      views_(folder_, from, stepper),
      forces_(from.setup.bodies.size(), ForceSeries(from.setup.bodies.size())) {
  write_text(folder_ / "case.toml", from.document.text);
  history_.write(history_header(stepper, from));
  write_row();
  history_.flush();
  views_.write();
}

void Results::record(double seconds) {
  Stopwatch const stopwatch;
  Clock const& clock = stepper_.clock();
  double const unit = case_.setup.density * square(scales_.velocity) * scales_.area / 2;
  for (std::size_t n = 0; n < forces_.size(); ++n) {
    Vec3 const force = 1 / unit * stepper_.diagnostics().loads[n].force;
    forces_[n].add(clock.last_step(), {dot(force, scales_.drag), dot(force, scales_.lift)});
  }
  if (clock.steps() % case_.history_every == 0) write_row();
  step_seconds_ += seconds + stopwatch.seconds();
  views_.write();
}

void Results::write_row() {
  history_.write(history_row(stepper_, case_, scales_));
  if (since_flush_.seconds() < 1) return;
  history_.flush();
  since_flush_ = {};
}

void Results::write_final_state() {
  if (stepper_.clock().steps() % case_.history_every != 0) write_row();
  views_.write(true);
}

double Results::ns_per_cell_step() const {
  auto const steps = static_cast<double>(max(stepper_.clock().steps(), 1));
  return 1e9 * step_seconds_ / steps / static_cast<double>(case_.setup.grid.cells().size());
}

void Results::write_summary(std::string const& status, double wall_seconds) {
  history_.close();
  nlohmann::ordered_json::object_t bodies;
  for (std::size_t n = 0; n < forces_.size(); ++n) {
    Coefficients const c = forces_[n].last_half();
    // Names are unique, and looking each up would take time in the square of their number.
    bodies.emplace_back(case_.setup.bodies[n].name,
                        nlohmann::ordered_json{{"cd_mean", c.mean[0]},
                                               {"cl_mean", c.mean[1]},
                                               {"cd_rms", c.rms[0]},
                                               {"cl_rms", c.rms[1]},
                                               {"strouhal", strouhal(c)}});
  }
  nlohmann::ordered_json const summary{
      {"status", status},
      {"title", case_.title},
      {"steps", stepper_.clock().steps()},
      {"time", stepper_.clock().time()},
      {"cells", case_.setup.grid.cells().size()},
      {"backend", backend_name()},
      {"ranks", 1},
      {"precision", case_.setup.double_precision ? "double" : "single"},
      {"wall_seconds", wall_seconds},
      {"ns_per_cell_step", ns_per_cell_step()},
      {"bytes_per_cell", stepper_.bytes_per_cell()},
      {"version", version},
      {"reference",
       {{"length", scales_.length}, {"velocity", scales_.velocity}, {"area", scales_.area}}},
      {"bodies", bodies}};
  write_text(folder_ / "summary.json",
             summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

std::string Results::describe() const {
  std::string text = fmt::format("  speed      {:.3g} ns a cell and step\n", ns_per_cell_step());
  text += list_bodies(forces_.size(), [&](std::size_t n) {
    Coefficients const c = forces_[n].last_half();
    return fmt::format("{}: Cd {:.4f} (rms {:.4f}), Cl {:.4f} (rms {:.4f}), {}",
                       case_.setup.bodies[n].name, c.mean[0], c.rms[0], c.mean[1], c.rms[1],
                       c.frequency > 0 ? fmt::format("Strouhal {:.4f}", strouhal(c)) : "no cycle");
  });
  text += fmt::format("  results    {}\n", folder_.string());
  if (case_.fields.empty()) return text;
  return text +
         fmt::format("  to look    open {} in ParaView\n", (folder_ / "fields.pvd").string());
}

}  // namespace nuphar::detail
