#include "views.hpp"

#include <algorithm>

#include "nuphar/body/skin.hpp"
#include "nuphar/flow/probing.hpp"
#include "nuphar/grid/ranks.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

Views::Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper)
    : folder_(std::move(folder)), case_(from), stepper_(stepper) {
  auto const add = [&](std::string const& name, Series::Format format) {
    tracks_.push_back({Series(folder_ / name, format)});
  };
  add("fields", Series::Format::vti);
  add("fields", Series::Format::vtkhdf);
  for (Slice const& slice : from.slices) add("slices/" + slice.name, Series::Format::vti);
  if (!from.surfaces) return;
  for (Body const& body : from.setup.bodies) add("surfaces/" + body.name, Series::Format::vtp);
}

bool Views::is_writing() const {
  return std::ranges::any_of(tracks_, &Series::is_writing, &Track::series);
}

void Views::finish() {
  for (Track& track : tracks_) track.series.finish();
}

void Views::keep(Archive& archive) {
  // Only a series that has a file for this very step goes on from that. A stop adds one later.
  double const time = stepper_.clock().time();
  std::string current = "\n";
  auto const line = [&](Track const& track) {
    return track.series.index().lexically_relative(folder_).string() + '\n';
  };
  for (Track const& track : tracks_) {
    if (track.series.last_time() == time) current += line(track);
  }
  archive.list("output/current_series", current);
  for (Track& track : tracks_)
    track.is_current = current.find('\n' + line(track)) != std::string::npos;
}

void Views::resume() {
  double const time = stepper_.clock().time();
  for (Track& track : tracks_)
    track.series.resume(track.is_current ? time : std::nextafter(time, -infinity));
  for (std::size_t n = 0; n < case_.slices.size(); ++n)
    slice_track(n).intervals = intervals(case_.slices[n]);
}

std::int64_t Views::intervals(Slice const& slice) const {
  return slice.every > 0 ? stepper_.clock().intervals(slice.every) : -1;
}

void Views::write(bool last) {
  Clock const& clock = stepper_.clock();
  if (clock.snapshot_due() || last) {
    write_snapshot(case_.fields);
    write_surfaces();
  }
  for (std::size_t n = 0; n < case_.slices.size(); ++n) {
    Track& track = slice_track(n);
    std::int64_t const before = std::exchange(track.intervals, intervals(case_.slices[n]));
    if ((last || track.intervals > before) && track.series.last_time() < clock.time())
      track.series.add(image_of(case_.slices[n]));
  }
  if (!last) return;
  for (Line const& line : case_.lines) write_line(line);
}

void Views::write_snapshot(std::vector<OutputField> const& fields) {
  Setup const& setup = case_.setup;
  Image image{setup.grid, setup.dimensions, setup.double_precision, stepper_.clock().time()};
  Series& series = tracks_[case_.vtkhdf ? 1 : 0].series;
  if (fields.empty() || series.last_time() == image.time) return;
  for (OutputField const& field : fields) {
    image.arrays.push_back({field.name, field.components, [&](Region<3> const& cells) {
                              return field.sample(stepper_.flow(), cells);
                            }});
  }
  stepper_.flow().prepare_samples();
  series.add(image);
}

/// A slice interpolates between the layers of cells on its two sides.
Image Views::image_of(Slice const& slice) const {
  Setup const& setup = case_.setup;
  int const axis = slice.axis;
  Image image{setup.grid, setup.dimensions, setup.double_precision, stepper_.clock().time(), {},
              axis};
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

void Views::write_surfaces() {
  for (int n = 0; case_.surfaces && n < std::ssize(case_.setup.bodies); ++n) {
    Series& series = surface_track(n).series;
    if (series.last_time() == stepper_.clock().time()) continue;
    Skin const skin = skin_of(stepper_.flow().bodies().arrangement(), n);
    PointArray pressure{"pressure", 1};
    PointArray shear{"shear", 3};
    for (WallReading const& reading :
         Probing(case_.setup, stepper_.flow(), skin.points).readings()) {
      pressure.values.push_back(reading.pressure);
      shear.values.insert(shear.values.end(), reading.shear.values, reading.shear.values + 3);
    }
    series.add(PolyData{stepper_.clock().time(),
                        skin.points,
                        case_.setup.dimensions,
                        skin.corners,
                        {pressure, shear}});
  }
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
