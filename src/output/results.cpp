#include "output/results.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "nuphar/core/spelling.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "nuphar/version.hpp"
#include "output/file_names.hpp"
#include "output/history.hpp"
#include "output/internal_flow.hpp"
#include "output/preview.hpp"

namespace nuphar::detail {

Results::Results(std::filesystem::path folder, WrittenFiles& files, CaseFile const& from,
                 Overview const& overview, Stepper& stepper)
    : folder_(std::move(folder)),
      files_(files),
      case_(from),
      overview_(overview),
      scales_(overview.scales),
      stepper_(stepper),
      history_(files, folder_ / history_name, csv_line(history_header(from))),
      views_(folder_, files, from, stepper),
      forces_(from.setup.bodies.size(), ForceSeries(from.setup.bodies.size())) {
  if (std::ranges::any_of(from.setup.bodies, &Body::moves)) powers_ = forces_;
}

void Results::serialize(Archive& archive) {
  scales_.serialize(archive);
  archive.record("output/forces", forces_);
  if (archive.takes("output/powers", !powers_.empty())) archive.record("output/powers", powers_);
  archive.record("output/last_row", last_row_);
  goal_.serialize(archive);
  history_.serialize(archive);
  views_.serialize(archive);
}

void Results::require_free_names(bool resumes) const {
  require_free_final_names(Error::Kind::bad_input);
  as_root([&] {
    if (!resumes) files_.require_free(folder_ / history_name);
    views_.require_free_names(resumes);
  });
}

void Results::require_free_final_names(Error::Kind kind) const {
  as_root([&] {
    for (char const* name : {summary_name, preview_name}) files_.require_free(folder_ / name, kind);
    for (Line const& line : case_.lines) files_.require_free(folder_ / line_name(line.name), kind);
  });
}

void Results::start() {
  history_.open(last_row_);
  write_row();
  views_.write();
}

void Results::resume() {
  if (!history_.open(last_row_)) write_row();
  views_.resume();
}

void Results::sync() {
  views_.finish();
  history_.sync();
}

void Results::record(double seconds) {
  Stopwatch const stopwatch;
  Clock const& clock = stepper_.clock();
  double const unit = case_.setup.density * square(scales_.velocity) * scales_.area / 2;
  for (std::size_t n = 0; n < forces_.size(); ++n) {
    Vec3 const force = 1 / unit * stepper_.diagnostics().loads[n].force;
    forces_[n].add(clock.last_step(), {dot(force, scales_.drag), dot(force, scales_.lift)});
  }
  for (std::size_t n = 0; n < powers_.size(); ++n) {
    Load const& load = stepper_.diagnostics().loads[n];
    Pose const& pose = stepper_.flow().bodies().poses()[n];
    powers_[n].add(clock.last_step(),
                   {-dot(load.force, pose.velocity) - dot(load.moment, pose.spin), 0});
  }
  if (clock.steps() % case_.history_every == 0) write_row();
  views_.gather();
  step_seconds_ += seconds + stopwatch.seconds();
  ++timed_steps_;
  goal_.update();
  views_.write();
}

void Results::write_row() {
  history_.add(csv_line(history_row(stepper_, case_, scales_)));
  last_row_ = stepper_.clock().steps();
}

void Results::write_final_state() {
  if (last_row_ != stepper_.clock().steps()) write_row();
  views_.write(true);
}

Coefficients Results::coefficients(std::size_t body, double start_up) const {
  if (!case_.goal) return forces_[body].last_half();
  return forces_[body].last(stepper_.clock().time() - case_.setup.time.start - start_up);
}

double Results::power(std::size_t body, double start_up) const {
  if (case_.setup.bodies[body].shape->deforms()) return NAN;
  if (powers_.empty()) return 0;
  return powers_[body].last(stepper_.clock().time() - case_.setup.time.start - start_up).mean[0];
}

double Results::ns_per_cell_step() const {
  return 1e9 * step_seconds_ / max(timed_steps_, 1) / stepper_.cells();
}

void Results::write_summary(std::string const& status, double wall_seconds) {
  auto const preview = folder_ / preview_name;
  as_root([&] { files_.begin(preview); });
  write_preview(part_of(preview), case_.setup, stepper_.flow(), case_.preview_boxes);
  as_root([&] { files_.commit(preview); });
  sync();
  auto warnings = overview_.warnings;
  if (std::string const doubt = goal_.doubt(); status == "finished" && !doubt.empty()) {
    print_warnings({doubt});
    warnings.push_back(doubt);
  }
  nlohmann::ordered_json until;
  if (case_.goal) {
    until = {{"goal", case_.goal->name()},
             {"tolerance", case_.goal->tolerance},
             {"met", goal_.is_over()}};
  }
  double const start_up = goal_.start_up();
  nlohmann::ordered_json::object_t bodies;
  for (std::size_t n = 0; n < forces_.size(); ++n) {
    Coefficients const c = coefficients(n, start_up);
    // Names are unique, and looking each up would take time in the square of their number.
    bodies.emplace_back(case_.setup.bodies[n].name,
                        nlohmann::ordered_json{{"cd_mean", c.mean[0]},
                                               {"cl_mean", c.mean[1]},
                                               {"cd_error", c.drag_error},
                                               {"cd_rms", c.rms[0]},
                                               {"cl_rms", c.rms[1]},
                                               {"strouhal", strouhal(c)},
                                               {"power", power(n, start_up)},
                                               {"cells_across", overview_.bodies[n].cells_across},
                                               {"blockage", overview_.bodies[n].blockage}});
    overview_.layers.bodies[n].add_to(bodies.back().second);
  }
  throughputs_ = stepper_.flow().throughputs();
  Survey const& survey = stepper_.survey();
  double const speed = speed_through(case_.setup, survey, stepper_.diagnostics(), throughputs_);
  nlohmann::ordered_json summary{{"status", status},
                                 {"converged", goal_.is_converged()},
                                 {"until", until},
                                 {"title", case_.title},
                                 {"steps", stepper_.clock().steps()},
                                 {"time", stepper_.clock().time()},
                                 {"means_since", case_.setup.time.start + start_up},
                                 {"cells", static_cast<std::int64_t>(stepper_.cells())},
                                 {"backend", backend_name()},
                                 {"ranks", rank_count()},
                                 {"precision", case_.setup.double_precision ? "double" : "single"},
                                 {"wall_seconds", wall_seconds},
                                 {"ns_per_cell_step", ns_per_cell_step()},
                                 {"bytes_per_cell", stepper_.bytes_per_cell()},
                                 {"version", version},
                                 {"reference",
                                  {{"length", scales_.length},
                                   {"velocity", scales_.velocity},
                                   {"area", scales_.area},
                                   {"density", case_.setup.density},
                                   {"drag", scales_.drag.values},
                                   {"lift", scales_.lift.values}}},
                                 {"reynolds", reynolds_of(case_, survey, overview_.scales, speed)},
                                 {"warnings", warnings},
                                 {"bodies", bodies},
                                 {"walls", overview_.layers.walls_as_json()}};
  summarise_passages(case_.setup, survey, throughputs_, summary);
  if (auto const permeability = permeability_of(case_.setup, stepper_.diagnostics()))
    summary["permeability"] = *permeability;
  as_root([&] {
    files_.write(folder_ / summary_name,
                 summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  });
}

std::string Results::describe() const {
  std::string text = fmt::format("  speed      {:.3g} ns a cell and step\n", ns_per_cell_step());
  double const start_up = goal_.start_up();
  if (case_.goal) {
    text += fmt::format("  until      {}{} to within {:g}, with means from t = {:g}\n",
                        goal_.is_converged() ? "" : "not ", case_.goal->name(),
                        case_.goal->tolerance, case_.setup.time.start + start_up);
  }
  text += describe_passages(case_.setup, throughputs_);
  if (auto const permeability = permeability_of(case_.setup, stepper_.diagnostics()))
    text += fmt::format("  sample     permeability {:.5g}\n", *permeability);
  text += list_bodies(
      is_internal(case_.setup, stepper_.survey()) ? 0 : forces_.size(), [&](std::size_t n) {
        Coefficients const c = coefficients(n, start_up);
        return fmt::format(
            "{}: Cd {:.4f} +- {:.4f} (rms {:.4f}), Cl {:.4f} (rms {:.4f}), {}{}",
            case_.setup.bodies[n].name, c.mean[0], c.drag_error, c.rms[0], c.mean[1], c.rms[1],
            c.frequency > 0 ? fmt::format("Strouhal {:.4f}", strouhal(c)) : "no cycle",
            abs(power(n, start_up)) > 0 ? fmt::format(", power {:.4g}", power(n, start_up)) : "");
      });
  text += fmt::format("  results    {}\n", folder_.string());
  text += fmt::format("  picture    {}\n", (folder_ / preview_name).string());
  if (!case_.fields.empty()) text += fmt::format("  ParaView   {}\n", views_.index().string());
  return text + fmt::format("  a report   nuphar-post report {}\n", for_shell(folder_));
}

}  // namespace nuphar::detail
