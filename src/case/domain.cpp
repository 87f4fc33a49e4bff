#include "case/domain.hpp"

#include <fmt/format.h>

#include "case/models.hpp"

namespace nuphar::detail {
namespace {

/// The edges of a cell may differ by this share.
constexpr double squareness = 1e-6;

void read_cells(Entry const& cells, Vec3 const& extent, Setup& setup) {
  int const dimensions = setup.dimensions;
  auto const counts = cells.components(dimensions);
  Vec3 widths{};
  for (int j = 0; j < dimensions; ++j) {
    setup.grid.size[j] = counts[j].count(1, most_cells_on_an_axis);
    widths[j] = extent[j] / setup.grid.size[j];
  }
  setup.grid.spacing = widths[0];
  Vec3 const fitting = 1 / widths[0] * extent;
  for (int j = 0; j < dimensions; ++j) {
    if (abs(widths[j] / widths[0] - 1) <= squareness) continue;
    cells.fail(
        fmt::format("cells must be square, and these are {:.7g}. Make the counts "
                    "proportional to the domain's edges, as in [{:.7g}].",
                    fmt::join(widths.values, widths.values + dimensions, " by "),
                    fmt::join(fitting.values, fitting.values + dimensions, ", ")));
  }
}

void read_spacing(Entry const& spacing, Vec3 const& extent, Setup& setup) {
  double const wanted = spacing.positive();
  for (int j = 0; j < setup.dimensions; ++j) {
    double const count = extent[j] / wanted;
    if (abs(std::round(count) / count - 1) > squareness || count > most_cells_on_an_axis) {
      spacing.fail(
          fmt::format("this gives {:.7g} cells along {}. Change it or the domain's edge, so "
                      "that the count is whole and at most {}.",
                      count, axis_names[j], most_cells_on_an_axis));
    }
    setup.grid.size[j] = static_cast<int>(std::round(count));
  }
  setup.grid.spacing = extent[0] / setup.grid.size[0];
}

InflowEddies read_eddies(Entry const& table, Setup const& setup) {
  table.allow({"intensity", "length", "seed"});
  Entry const intensity = table.at("intensity", "intensity = 0.1");
  InflowEddies eddies{intensity.formula({setup.dimensions}),
                      table.at("length", "length = 0.5").positive()};
  if (eddies.intensity.is_constant()) eddies.intensity = intensity.not_negative();
  if (auto const seed = table.find("seed"))
    eddies.seed = seed->count(0, std::numeric_limits<int>::max());
  return eddies;
}

void read_side(Entry const& entry, Setup const& setup, Side& side) {
  int const dimensions = setup.dimensions;
  bool const is_table = entry.node().kind == Node::Kind::table;
  if (is_table) entry.allow({"type", "velocity", "roughness", "turbulence", "pressure"});
  Entry const type = is_table ? entry.at("type", "type = \"wall\"") : entry;
  side.kind = SideKind(type.choice(SideConditions::names()));
  if (auto const velocity = entry.find("velocity")) {
    if (!side.kind.has_velocity) velocity->fail(R"(only a "wall" or an "inflow" has one.)");
    side.velocity = velocity->formulas(dimensions, {dimensions, true});
  } else if (side.kind.is_inflow()) {
    entry.fail(
        fmt::format(R"(an inflow needs a velocity: {{ type = "inflow", velocity = [1, 0{}] }})",
                    dimensions == 3 ? ", 0" : ""));
  }
  if (auto const roughness = entry.find("roughness")) {
    if (!side.kind.is_wall()) roughness->fail(R"(only a "wall" has one.)");
    side.roughness = read_roughness(*roughness, setup);
  }
  if (auto const pressure = entry.find("pressure")) {
    if (!side.kind.open) pressure->fail(R"(only an "outflow" has one.)");
    side.pressure = pressure->formula({dimensions, true});
  }
  if (auto const turbulence = entry.find("turbulence")) {
    if (!side.kind.is_inflow()) turbulence->fail(R"(only an "inflow" has this.)");
    side.eddies = read_eddies(*turbulence, setup);
  }
}

}  // namespace

void read_domain(Entry const& domain, Setup& setup) {
  domain.allow({"min", "max", "cells", "spacing"});
  Entry const low = domain.at("min", "min = [0, 0]");
  Entry const high = domain.at("max", "max = [2, 1]");
  int const dimensions = setup.dimensions = static_cast<int>(low.items().size());
  if (dimensions != 2 && dimensions != 3) low.fail("give two coordinates for 2D, or three for 3D.");
  setup.grid = {.size = filled<3>(1), .origin = low.vector(dimensions)};
  Vec3 const extent = high.vector(dimensions) - setup.grid.origin;
  for (int j = 0; j < dimensions; ++j) {
    if (extent[j] > 0 && extent[j] < infinity) continue;
    high.fail(fmt::format("make this larger than min along {}.", axis_names[j]));
  }
  if (auto const spacing = domain.find("spacing")) {
    if (domain.find("cells")) spacing->fail("give either cells or spacing, and not both.");
    read_spacing(*spacing, extent, setup);
  } else {
    read_cells(domain.at("cells", "cells = [128, 64]"), extent, setup);
  }
  if (dimensions == 2) setup.grid = resized<3>(resized<2>(setup.grid));
}

void read_boundary(std::optional<Entry> const& boundary, Setup& setup) {
  Words keys;
  for (int j = 0; j < setup.dimensions; ++j) {
    keys.push_back(axis_names[j]);
    for (int high = 0; high < 2; ++high) {
      keys.push_back(setup.sides.emplace_back(Side{.axis = j, .high = high}).name());
    }
  }
  if (!boundary) return;
  boundary->allow(keys);
  std::vector<Entry> entries;
  for (Side& side : setup.sides) {
    auto entry = boundary->find(side.name());
    // An axis's entry is checked even where both its sides have their own.
    if (auto const axis = boundary->find(axis_names[side.axis])) {
      Side spare = side;
      read_side(*axis, setup, spare);
      if (!entry) entry = axis;
    }
    if (entry) read_side(*entry, setup, side);
    entries.push_back(entry.value_or(*boundary));
  }
  for (std::size_t n = 0; n < entries.size(); ++n) {
    Side const& side = setup.sides[n];
    setup.grid.periodic[side.axis] = side.kind.periodic;
    if (side.kind.periodic && !setup.sides[n ^ 1].kind.periodic) {
      entries[n].fail(
          fmt::format("both sides of an axis are periodic or neither is. Write {} = "
                      "\"periodic\" alone.",
                      axis_names[side.axis]));
    }
    if (side.kind.open && setup.grid.size[side.axis] < 2) {
      entries[n].fail("an outflow needs two or more cells along its axis.");
    }
  }
}

}  // namespace nuphar::detail
