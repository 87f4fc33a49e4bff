#include "output/views.hpp"

#include <algorithm>

#include "case/output.hpp"
#include "nuphar/flow/probing.hpp"
#include "nuphar/immersed/body_surface.hpp"
#include "nuphar/io/contour.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

Views::Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper)
    : folder_(std::move(folder)), case_(from), stepper_(stepper) {
  using enum Series::Format;
  double const every = from.setup.time.every;
  auto const add = [&](std::string const& name, Series::Format format, double interval,
                       auto const& write) {
    tracks_.push_back({Series(folder_ / name, format), interval, write});
  };
  add("fields", from.vtkhdf ? vtkhdf : vti, every,
      [this](Series& series) { write_snapshot(series, case_.fields); });
  // A run may have begun in the other format, which then needs cutting back too.
  add("fields", from.vtkhdf ? vti : vtkhdf, 0, [](Series& /*series*/) {});
  for (Slice const& slice : from.slices)
    add("slices/" + slice.name, vti, slice.every,
        [&](Series& series) { series.add(image_of(slice)); });
  for (Isosurface const& own : from.isosurfaces)
    add("isosurfaces/" + own.name, vtp, own.every,
        [&](Series& series) { series.add(surface_of(own)); });
  for (int n = 0; from.surfaces && n < std::ssize(from.setup.bodies); ++n)
    add("surfaces/" + from.setup.bodies[n].name, vtp, every,
        [this, n](Series& series) { series.add(surface_of(n)); });
}

bool Views::is_writing() const {
  return std::ranges::any_of(tracks_, &Series::is_writing, &Track::series);
}

void Views::finish() {
  for (Track& track : tracks_) track.series.finish();
}

void Views::serialize(Archive& archive) {
  // Only a series that has a file for this very step goes on from that. A stop adds one later.

  std::string current = "\n";
  auto const line = [&](Track const& track) {
    return track.series.index().lexically_relative(folder_).string() + '\n';
  };
  for (Track const& track : tracks_) {
    if (track.series.last_time() == time()) current += line(track);
  }
  archive.list("output/current_series", current);
  for (Track& track : tracks_)
    track.is_current = current.find('\n' + line(track)) != std::string::npos;
}

void Views::resume() {
  for (Track& track : tracks_) {
    track.series.resume(track.is_current ? time() : std::nextafter(time(), -infinity));
    track.intervals = intervals(track);
  }
}

std::int64_t Views::intervals(Track const& track) const {
  return track.every > 0 ? stepper_.clock().intervals(track.every) : -1;
}

void Views::write(bool last) {
  for (Track& track : tracks_) {
    std::int64_t const before = std::exchange(track.intervals, intervals(track));
    if ((last || track.intervals > before) && track.series.last_time() < time())
      track.write(track.series);
  }
  if (!last) return;
  for (Line const& line : case_.lines) write_line(line);
}

void Views::write_failed_state() {
  Series& series = tracks_[0].series;
  if (series.last_time() < time())
    write_snapshot(series, case_.fields.empty() ? usual_fields() : case_.fields);
}

CellArray Views::array_of(OutputField const& field) const {
  stepper_.flow().prepare_samples();
  return {field.name, field.components,
          [&](Region<3> const& cells) { return field.sample(stepper_.flow(), cells); }};
}

void Views::write_snapshot(Series& series, std::vector<OutputField> const& fields) const {
  Setup const& setup = case_.setup;
  Image image{setup.grid, setup.dimensions, setup.double_precision, time()};
  for (OutputField const& field : fields) image.arrays.push_back(array_of(field));
  if (!fields.empty()) series.add(image);
}

/// A slice interpolates between the layers of cells on its two sides.
Image Views::image_of(Slice const& slice) const {
  Setup const& setup = case_.setup;
  int const axis = slice.axis;
  Image image{setup.grid, setup.dimensions, setup.double_precision, time(), {}, axis};
  image.grid.size[axis] = 1;
  image.grid.origin[axis] = slice.place;
  double const at = clamp((slice.place - setup.grid.origin[axis]) / setup.grid.spacing - 0.5, 0,
                          setup.grid.size[axis] - 1);
  for (OutputField const& field : slice.fields) {
    image.arrays.push_back(
        {field.name, field.components, [&, axis, at](Region<3> const& cells) {
           auto const layer = [&](double n) {
             Region<3> const of_grid{cells.lower, cells.upper, case_.setup.grid.size};
             return field.sample(stepper_.flow(),
                                 of_grid.along(axis, static_cast<int>(n), static_cast<int>(n) + 1));
           };
           auto values = layer(floor(at));
           auto const above = layer(std::ceil(at));
           for (std::size_t n = 0; n < values.size(); ++n)
             values[n] = std::lerp(values[n], above[n], at - floor(at));
           return values;
         }});
  }
  return image;
}

PolyData Views::surface_of(int body) const {
  BodySurface const surface = body_surface(stepper_.flow().bodies().arrangement(), body);
  PointArray pressure{"pressure", 1};
  PointArray shear{"shear", 3};
  for (WallReading const& reading :
       Probing(case_.setup, stepper_.flow(), surface.points).readings()) {
    pressure.values.push_back(reading.pressure);
    shear.values.insert(shear.values.end(), reading.shear.values, reading.shear.values + 3);
  }
  return {time(), surface.points, case_.setup.dimensions, surface.corners, {pressure, shear}};
}

PolyData Views::surface_of(Isosurface const& isosurface) const {
  PolyData surface = contour(case_.setup.grid, case_.setup.dimensions, array_of(isosurface.field),
                             isosurface.value);
  surface.time = time();
  return surface;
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
  as_root([&] { write_text(folder_ / "lines" / (line.name + ".csv"), text); });
}

}  // namespace nuphar::detail
