#include "output/views.hpp"

#include <fmt/format.h>

#include "case/output.hpp"
#include "io/written_files.hpp"
#include "nuphar/flow/probing.hpp"
#include "nuphar/io/contour.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/file_names.hpp"
#include "output/images.hpp"

namespace nuphar::detail {

Views::Views(std::filesystem::path folder, WrittenFiles& files, CaseFile const& from,
             Stepper& stepper)
    : folder_(std::move(folder)), files_(files), case_(from), stepper_(stepper) {
  using enum Series::Format;
  double const every = from.setup.time.every;
  auto const add = [&](std::string const& name, Series::Format format, double interval,
                       std::function<void(Series&)> const& write) {
    outputs_.push_back({Series(folder_ / name, format, files), interval, write});
  };
  Series::Format const xml = from.setup.refines.empty() ? vti : vthb;
  add("fields", from.vtkhdf ? vtkhdf : xml, every,
      [this](Series& series) { series.add_in_background(snapshot_of(stepper_, case_.fields)); });
  if (from.fields.empty()) outputs_[0].write = nullptr;
  // A resumed run may have begun in the other format, whose series must then be cut back too.
  add("fields", from.vtkhdf ? xml : vtkhdf, 0, nullptr);
  for (Slice const& slice : from.slices)
    add("slices/" + slice.name, from.setup.dimensions == 2 && slice.axis < 2 ? vti : xml,
        slice.every, [&](Series& series) { series.add(images_of(stepper_, slice)); });
  for (Isosurface const& own : from.isosurfaces)
    add("isosurfaces/" + own.name, vtp, own.every,
        [&](Series& series) { series.add(surface_of(own)); });
  for (int n = 0; n < std::ssize(from.setup.tracers); ++n)
    add("tracers/" + from.setup.tracers[n].name, vtp, every,
        [this, n](Series& series) { series.add(points_of(n)); });
  for (int n = 0; from.surfaces && n < std::ssize(from.setup.bodies); ++n)
    add("surfaces/" + from.setup.bodies[n].name, vtp, every,
        [this, n](Series& series) { series.add(surfaces_.of(n)); });
}

void Views::require_free_names(bool resumes) const {
  for (Output const& output : outputs_) {
    if (!output.write) continue;
    double const intervals_left =
        output.every > 0 ? std::ceil((case_.setup.time.end - time()) / output.every) : 0;
    output.series.require_free_names(resumes ? std::optional(resume_time(output)) : std::nullopt,
                                     intervals_left + 1);
  }
}

void Views::serialize(Archive& archive) {
  // The checkpoint lists the series that have a file for this very step. A run that stops early
  // adds such a file to the others afterwards, and resuming removes it again.
  std::string current = "\n";
  auto const line = [&](Output const& output) {
    return output.series.index().lexically_relative(folder_).string() + '\n';
  };
  for (Output const& output : outputs_) {
    if (output.series.last_time() == time()) current += line(output);
  }
  archive.list("output/current_series", current);
  for (Output& output : outputs_)
    output.is_current = current.find('\n' + line(output)) != std::string::npos;
  if (case_.surfaces) surfaces_.serialize(archive);
}

void Views::gather() {
  if (case_.surfaces) surfaces_.gather();
}

/// The time of the last file of a series that a resumed run may keep.
double Views::resume_time(Output const& output) const {
  return output.is_current ? time() : std::nextafter(time(), -infinity);
}

void Views::resume() {
  for (Output& output : outputs_) {
    output.series.resume(resume_time(output));
    output.intervals = intervals(output);
  }
}

std::int64_t Views::intervals(Output const& output) const {
  return output.every > 0 ? stepper_.clock().intervals(output.every) : -1;
}

void Views::write(bool last) {
  for (Output& output : outputs_) {
    std::int64_t const before = std::exchange(output.intervals, intervals(output));
    if (output.write && (last || output.intervals > before) && output.series.last_time() < time())
      output.write(output.series);
  }
  if (!last) return;
  for (Line const& line : case_.lines) write_line(line);
}

void Views::write_failed_state() {
  Series& series = outputs_[0].series;
  if (series.last_time() >= time()) return;
  try {
    as_root([&] { series.require_free_names(time(), 1); });
  } catch (Error const& error) {
    // The blow-up is the failure to report.
    if (is_root()) fmt::print(stderr, "warning: {}\n", error.what());
    return;
  }
  auto const fields = case_.fields.empty() ? usual_fields() : case_.fields;
  series.add_in_background(snapshot_of(stepper_, fields));
}

PolyData Views::surface_of(Isosurface const& isosurface) const {
  AnyFlow& flow = stepper_.flow();
  PolyData surface{.time = time(), .corners_each = case_.setup.dimensions};
  for (int n = 0; n < std::ssize(flow.patches()); ++n)
    add_contour(surface, flow.patches()[n], array_of(flow, isosurface.field, n), isosurface.value);
  return surface;
}

PolyData Views::points_of(int seeding) {
  PolyData data{.time = time(), .corners_each = 1, .arrays = {{"id"}, {"velocity", 3}, {"age"}}};
  for (auto const& [id, place, velocity, age] : stepper_.flow().tracers(seeding)) {
    data.points.push_back(place);
    data.arrays[0].values.push_back(static_cast<double>(id));
    data.arrays[1].values.insert(data.arrays[1].values.end(), velocity.values, velocity.values + 3);
    data.arrays[2].values.push_back(age);
  }
  return data;
}

void Views::write_line(Line const& line) const {
  Setup const& setup = case_.setup;
  Probing const probing(setup, stepper_.flow(), line.points);
  std::vector<std::string> names{"x", "y", "z", "u", "v", "w", "p"};
  std::vector<std::vector<double>> columns;
  auto const add = [&](std::string const& name, Item item, int component = 0) {
    names.push_back(name);
    columns.push_back(probing.values(item, component));
  };
  for (int k = 0; k < std::ssize(setup.scalars); ++k)
    add(setup.scalars[k].name, {Quantity::scalar, k});
  if (setup.statistics_start) {
    for (int j = 0; j < 3; ++j) add("mean_" + names[3 + j], Quantity::mean_velocity, j);
    add("mean_p", Quantity::mean_pressure);
    for (int k = 0; k < std::ssize(setup.scalars); ++k)
      add("mean_" + setup.scalars[k].name, {Quantity::mean_scalar, k});
  }
  std::string text = csv_line(names);
  auto const readings = probing.readings();
  for (std::size_t n = 0; n < readings.size(); ++n) {
    Vec3 const& x = line.points[n];
    Vec3 const& u = readings[n].velocity;
    std::vector row{x[0], x[1], x[2], u[0], u[1], u[2], readings[n].pressure};
    for (auto const& column : columns) row.push_back(column[n]);
    text += csv_line(row);
  }
  as_root([&] { files_.write(folder_ / line_name(line.name), text); });
}

}  // namespace nuphar::detail
