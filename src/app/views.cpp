#include "views.hpp"

#include "nuphar/body/skin.hpp"
#include "nuphar/flow/probing.hpp"
#include "nuphar/io/csv.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

Views::Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper)
    : folder_(std::move(folder)), case_(from), stepper_(stepper), snapshots_(folder_ / "fields") {
  for (Slice const& slice : from.slices)
    slices_.push_back({Series(folder_ / "slices" / slice.name)});
  if (!from.surfaces) return;
  for (Body const& body : from.setup.bodies)
    surfaces_.emplace_back(folder_ / "surfaces" / body.name);
}

void Views::write(bool last) {
  Clock const& clock = stepper_.clock();
  if (clock.snapshot_due() != last) {
    write_snapshot();
    write_surfaces();
  }
  for (std::size_t n = 0; n < slices_.size(); ++n) {
    double const every = case_.slices[n].every;
    double const intervals =
        every > 0 ? floor((clock.time() + 1e-5 * clock.last_step()) / every) : -1;
    SliceSeries& own = slices_[n];
    if (own.step == clock.steps() || (!last && intervals <= own.intervals)) continue;
    own.series.add(image_of(case_.slices[n]));
    own.intervals = intervals;
    own.step = clock.steps();
  }
  if (!last) return;
  for (Line const& line : case_.lines) write_line(line);
}

void Views::write_snapshot() {
  if (case_.fields.empty()) return;
  Setup const& setup = case_.setup;
  Image image{setup.grid, setup.dimensions, setup.double_precision, stepper_.clock().time()};
  for (OutputField const& field : case_.fields) {
    image.arrays.push_back({field.name, field.components, [&](Region<3> const& cells) {
                              return field.sample(stepper_.flow(), cells);
                            }});
  }
  snapshots_.add(image);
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
             return field.sample(stepper_.flow(),
                                 cells.along(axis, static_cast<int>(n), static_cast<int>(n) + 1));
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
  for (int n = 0; n < std::ssize(surfaces_); ++n) {
    Skin const skin = skin_of(stepper_.flow().bodies().arrangement(), n);
    PointArray pressure{"pressure", 1};
    PointArray shear{"shear", 3};
    for (WallReading const& reading :
         Probing(case_.setup, stepper_.flow(), skin.points).readings()) {
      pressure.values.push_back(reading.pressure);
      shear.values.insert(shear.values.end(), reading.shear.values, reading.shear.values + 3);
    }
    surfaces_[n].add(PolyData{stepper_.clock().time(),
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
  write_text(folder_ / "lines" / (line.name + ".csv"), text);
}

}  // namespace nuphar::detail
