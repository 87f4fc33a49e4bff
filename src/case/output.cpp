#include "case/output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/models.hpp"
#include "nuphar/io/contour.hpp"

namespace nuphar::detail {
namespace {

OutputField field(std::string const& name, Item item) {
  bool const is_scalar =
      item.quantity == Quantity::scalar || item.quantity == Quantity::mean_scalar;
  return {name, item.components(),
          [item](AnyFlow& flow, Region<3> const& cells, int patch) {
            return flow.sample(item, cells, patch);
          },
          is_scalar ? std::optional(item.scalar) : std::nullopt};
}

OutputField field(Quantity quantity) {
  return field(quantity_names[static_cast<int>(quantity)], quantity);
}

OutputField read_field(Entry const& entry, Setup const& setup) {
  Words names = quantity_names;
  std::vector<Item> items;
  items.reserve(names.size());
  for (int n = 0; n < std::ssize(names); ++n) items.emplace_back(static_cast<Quantity>(n));
  for (int n = 0; n < std::ssize(setup.scalars); ++n) {
    names.insert(names.end(), {setup.scalars[n].name, "mean_" + setup.scalars[n].name});
    items.insert(items.end(), {{Quantity::scalar, n}, {Quantity::mean_scalar, n}});
  }
  int const n = entry.choice(names);
  if (items[n].is_statistic() && !setup.statistics_start)
    entry.fail("this needs statistics. Add [statistics] with a start.");
  return field(names[n], items[n]);
}

std::vector<OutputField> read_fields(Entry const& list, Setup const& setup) {
  std::vector<OutputField> fields;
  for (Entry const& entry : list.items()) {
    OutputField const next = read_field(entry, setup);
    if (std::ranges::count(fields, next.name, &OutputField::name) == 0) fields.push_back(next);
  }
  return fields;
}

void read_output(Entry const& table, CaseFile& result) {
  table.allow({"every", "fields", "format", "history_every", "checkpoint_every", "surfaces",
               "preview_boxes"});
  if (auto const every = table.find("every")) {
    result.setup.time.every = every->positive();
    if (result.setup.time.end > 1e12 * result.setup.time.every) every->fail("make this longer.");
  }
  if (auto const every = table.find("history_every"))
    result.history_every = every->count(1, 1 << 30);
  if (auto const format = table.find("format"))
    result.vtkhdf = format->choice({"vti", "vtkhdf"}) == 1;
  if (auto const every = table.find("checkpoint_every")) {
    if (every->node().kind == Node::Kind::boolean) {
      result.checkpoints = every->boolean();
    } else {
      result.checkpoint_every = every->positive();
    }
  }
  if (auto const surfaces = table.find("surfaces")) result.surfaces = surfaces->boolean();
  if (auto const boxes = table.find("preview_boxes")) result.preview_boxes = boxes->boolean();
  if (auto const fields = table.find("fields")) result.fields = read_fields(*fields, result.setup);
}

void require_inside(Entry const& entry, Setup const& setup, int axis, double x) {
  double const low = setup.grid.origin[axis];
  double const high = setup.grid.corner(setup.grid.size)[axis];
  double const slack = 2e-6 * (high - low);
  if (x >= low - slack && x <= high + slack) return;
  entry.fail(fmt::format("this lies outside the domain. Keep {} from {:g} to {:g}.", "xyz"[axis],
                         low, high));
}

Vec3 read_point(Entry const& entry, Setup const& setup) {
  Vec3 const x = entry.vector(setup.dimensions);
  for (int j = 0; j < setup.dimensions; ++j) require_inside(entry, setup, j, x[j]);
  return x;
}

Line read_line(Entry const& table, Setup const& setup, Names& names) {
  table.allow({"name", "from", "to", "points"});
  Line line{table.at("name", "name = \"wake\"").name(names)};
  Vec3 const from = read_point(table.at("from", "from = [0, 0]"), setup);
  Vec3 const to = read_point(table.at("to", "to = [1, 0]"), setup);
  int const count = table.at("points", "points = 101").count(2, 10'000'000);
  for (int n = 0; n < count; ++n) {
    double const share = n / (count - 1.0);
    line.points.push_back(vec<3>([&](auto j) { return std::lerp(from[j], to[j], share); }));
  }
  return line;
}

/// Reads the axis that a plane lies across, and its place on that axis.
std::pair<int, double> read_plane(Entry const& table, Setup const& setup, char const* kind) {
  int axis = 0;
  Entry const normal = table.at("normal", "normal = \"z\"");
  if (normal.node().kind == Node::Kind::list) {
    Vec3 const n = normal.vector(setup.dimensions);
    while (axis < 3 && (n[axis] == 0 || abs(n[axis]) != norm(n))) ++axis;
    if (axis == 3)
      normal.fail(fmt::format(R"(a {} lies across an axis. Write "x", "y" or "z".)", kind));
  } else {
    axis = normal.choice(axis_names);
  }
  Entry const at = table.at("at", "at = 0");
  double const place =
      at.node().kind == Node::Kind::list ? at.vector(setup.dimensions)[axis] : at.number();
  require_inside(at, setup, axis, place);
  return {axis, place};
}

Section read_section(Entry const& table, Setup const& setup, Names& names) {
  table.allow({"name", "normal", "at", "min", "max"});
  auto const [axis, place] = read_plane(table, setup, "section");
  if (axis >= setup.dimensions)
    table.at("normal", "").fail(R"(nothing flows along z in 2D. Write "x" or "y".)");
  Section section{table.at("name", "name = \"throat\"").name(names), axis, place, Box::endless()};
  if (auto const low = table.find("min")) section.bounds.low = low->vector(setup.dimensions);
  if (auto const high = table.find("max")) section.bounds.high = high->vector(setup.dimensions);
  Box const seen = section.bounds.overlap({setup.grid.origin, setup.grid.corner(setup.grid.size)});
  for (int j = 0; j < setup.dimensions; ++j) {
    if (j != axis && !(seen.extent()[j] > 0))
      table.fail(
          fmt::format("min and max leave none of the domain between them along {}. Widen them.",
                      axis_names[j]));
  }
  return section;
}

Slice read_slice(Entry const& table, CaseFile const& from, Names& names) {
  Setup const& setup = from.setup;
  table.allow({"name", "normal", "at", "every", "fields"});
  Slice slice{table.at("name", "name = \"middle\"").name(names), 0, 0, setup.time.every,
              from.fields};
  std::tie(slice.axis, slice.place) = read_plane(table, setup, "slice");
  if (auto const every = table.find("every")) slice.every = every->positive();
  if (auto const fields = table.find("fields")) slice.fields = read_fields(*fields, setup);
  if (slice.fields.empty()) slice.fields = usual_fields();
  return slice;
}

Isosurface read_isosurface(Entry const& table, Setup const& setup, Names& names) {
  table.allow({"name", "field", "value", "every"});
  if (!has_vtk()) {
    table.fail(
        "isosurfaces need the VTK library, which this build lacks. Install it (Debian and Ubuntu: "
        "libvtk9-dev), and build again with scripts/build cpu -DNUPHAR_VTK=ON, or cuda for cpu.");
  }
  std::string const name = table.at("name", "name = \"vortices\"").name(names);
  Entry const entry = table.at("field", "field = \"q_criterion\"");
  OutputField const field = read_field(entry, setup);
  if (field.name.starts_with("mean_") || field.name == "reynolds_stress")
    entry.fail("statistics have no isosurfaces. Write them as snapshots, or choose another field.");
  double const value = table.at("value", "value = 1").number();
  auto const every = table.find("every");
  double const interval = every ? every->positive() : setup.time.every;
  return {name, field, value, interval};
}

Seeding read_seeding(Entry const& table, Setup const& setup, Names& names) {
  constexpr int most = 1'000'000'000;
  table.allow({"name", "from", "to", "points", "min", "max", "count", "every"});
  Seeding seeding{table.at("name", "name = \"smoke\"").name(names),
                  table.find("min") || table.find("max") || table.find("count")};
  if (seeding.random) {
    for (char const* key : {"from", "to", "points"}) {
      if (auto const entry = table.find(key))
        entry->fail(
            "tracers start either on a line, with from, to and points, or in a box, with min, max "
            "and count. Keep one set.");
    }
    seeding.from = read_point(table.at("min", "min = [0, 0]"), setup);
    Entry const high = table.at("max", "max = [1, 1]");
    seeding.to = read_point(high, setup);
    if (min<3>([&](auto j) { return seeding.to[j] - seeding.from[j]; }) < 0)
      high.fail("this lies below min along some axis. Give the box's highest corner.");
    seeding.count = table.at("count", "count = 1000").count(1, most);
  } else {
    seeding.from = read_point(table.at("from", "from = [0, 0]"), setup);
    seeding.to = read_point(table.at("to", "to = [0, 1]"), setup);
    seeding.count = table.at("points", "points = 21").count(1, most);
  }
  if (auto const every = table.find("every")) {
    seeding.every = every->positive();
    if (seeding.total(setup.time) > most)
      every->fail(
          "the run would release over a billion tracers. Make this longer, or release fewer at a "
          "time.");
  }
  return seeding;
}

}  // namespace

std::vector<OutputField> usual_fields() {
  return {field(Quantity::velocity), field(Quantity::pressure), field(Quantity::vorticity)};
}

void read_outputs(Entry const& root, CaseFile& result) {
  result.fields = usual_fields();
  if (auto const table = root.find("output")) read_output(*table, result);
  std::array<Names, 6> names;
  for (Entry const& table : root.tables("line"))
    result.lines.push_back(read_line(table, result.setup, names[0]));
  for (Entry const& table : root.tables("slice"))
    result.slices.push_back(read_slice(table, result, names[1]));
  for (Entry const& table : root.tables("isosurface"))
    result.isosurfaces.push_back(read_isosurface(table, result.setup, names[3]));
  for (Entry const& table : root.tables("tracer"))
    result.setup.tracers.push_back(read_seeding(table, result.setup, names[4]));
  for (Entry const& table : root.tables("section"))
    result.setup.sections.push_back(read_section(table, result.setup, names[5]));
  for (Entry const& table : root.tables("probe")) {
    Vec3 const place =
        read_point(table.allow({"name", "at"}).at("at", "at = [1, 0]"), result.setup);
    result.probes.push_back({table.at("name", "name = \"wake\"").name(names[2]), place});
  }
}

}  // namespace nuphar::detail
