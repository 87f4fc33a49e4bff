#include "case/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "case/limits.hpp"
#include "case/models.hpp"
#include "case/shape.hpp"
#include "nuphar/core/words.hpp"
#include "nuphar/shape/rotation.hpp"

namespace nuphar::detail {
namespace {

Words const freedom_names{"x", "y", "z", "rx", "ry", "rz"};

struct Copy {
  Vec3 offset{};
  double scale = 1;
};

/// Returns the column of the scales, or -1. Only a table's last column is taken by its position.
int scale_column(NumberTable const& table, int dimensions) {
  return table.column("scale", std::cmp_equal(table.width(), dimensions + 1) ? dimensions : -1);
}

std::vector<Copy> copies_in(NumberTable const& table, int dimensions) {
  if (table.cut_at > 0) table.refuse_cut();

  bool const too_wide = std::cmp_greater(table.width(), dimensions + 1);
  int const scale = scale_column(table, dimensions);
  bool const unnamed = table.column("x", -1) < 0 || table.column("y", -1) < 0;
  if ((too_wide && unnamed) || table.column("size", -1) >= 0 ||
      table.column(axis_names[dimensions - 1], dimensions - 1) < 0) {
    refuse_file(table.name, 0,
                fmt::format("give it the columns {}, and for sizes a column scale, with factors.",
                            fmt::join(axis_names.begin(), axis_names.begin() + dimensions, ", ")));
  }
  std::vector<Copy> copies;
  for (auto const& [values, line] : table.rows) {
    Copy& copy = copies.emplace_back();
    for (int j = 0; j < dimensions; ++j) copy.offset[j] = values[table.column(axis_names[j], j)];
    if (scale >= 0) copy.scale = values[scale];
    if (!(copy.scale > 0 && copy.scale < infinity)) {
      refuse_file(table.name, line, "the scale must be a positive number.");
    }
    if (!std::isfinite(copy.offset[2])) refuse_file(table.name, line, "z must be a finite number.");
  }
  return copies;
}

Mat3 read_inertia(Entry const& entry, int dimensions) {
  if (dimensions == 2) return entry.positive() * identity3;
  auto const items = entry.items();
  if (items.size() != 3 && items.size() != 6)
    entry.fail("expected [xx, yy, zz], or [xx, yy, zz, xy, xz, yz].");
  Mat3 const inertia = mat<3>([&](int i, int j) {
    return i == j ? items[i].positive() : (items.size() == 6 ? items[2 + i + j].number() : 0);
  });
  Vec3 const minors = cross(inertia[0], inertia[1]);
  if (!(minors[2] > 0 && dot(minors, inertia[2]) > 0)) {
    entry.fail("no body has this inertia. The order is [xx, yy, zz, xy, xz, yz].");
  }
  return inertia;
}

void read_mass(Entry const& table, int dimensions, Dynamics& dynamics) {
  if (auto const mass = table.find("mass")) {
    if (table.find("density")) mass->fail("give either a density or a mass, and not both.");
    dynamics.mass = mass->positive();
  } else {
    dynamics.density = table.at("density", "density = 2, or mass = 1").positive();
  }
  if (auto const inertia = table.find("inertia"))
    dynamics.inertia = read_inertia(*inertia, dimensions);
  if (auto const centre = table.find("centre_of_mass"))
    dynamics.centre_of_mass = centre->vector(dimensions);
}

void require_not_prescribed(Entry const& entry, Body const& body, int freedom) {
  bool const turns = freedom >= 3;
  if (!body.drives(freedom) && !(turns && body.spin)) return;
  std::string remedy = fmt::format("Take t out of the body's {}", turns ? "rotation" : "position");
  if (!turns && body.velocity) remedy = "Make that component of the body's velocity 0";
  if (turns && body.spin) remedy = "Take away the body's angular_velocity";
  entry.fail(fmt::format("{} cannot be both free and prescribed. {}, or take this off the list.",
                         freedom_names[freedom], remedy));
}

Dynamics read_dynamics(Entry const& table, Body const& body, int dimensions) {
  table.allow({"free", "density", "mass", "inertia", "centre_of_mass", "stiffness", "damping",
               "velocity", "angular_velocity"});
  Words const names = dimensions == 2 ? Words{"x", "y", "rz"} : freedom_names;
  auto const freedom = [](std::string const& name) {
    return static_cast<int>(std::ranges::find(freedom_names, name) - freedom_names.begin());
  };
  Dynamics dynamics;
  for (Entry const& entry : table.at("free", R"(free = ["x", "y"])").items()) {
    int const k = freedom(names[entry.choice(names)]);
    dynamics.free[k] = true;
    require_not_prescribed(entry, body, k);
  }
  read_mass(table, dimensions, dynamics);
  auto const set = [&](Vec6& values, int k, Entry const& entry, double value) {
    if (value != 0 && !dynamics.free[k]) {
      entry.fail(fmt::format("this would do nothing, since \"{}\" is not free. Add it to free.",
                             freedom_names[k]));
    }
    values[k] = value;
  };
  for (auto const& [key, values] :
       {std::pair{"stiffness", &dynamics.stiffness}, {"damping", &dynamics.damping}}) {
    auto const by_freedom = table.find(key);
    for (std::string const& name : by_freedom ? names : Words{}) {
      if (auto const entry = by_freedom->allow(names).find(name))
        set(*values, freedom(name), *entry, entry->not_negative());
    }
  }
  for (auto const& [key, first] :
       {std::pair{"velocity", 0}, {"angular_velocity", dimensions == 2 ? 5 : 3}}) {
    auto const entry = table.find(key);
    if (!entry) continue;
    int k = first;
    for (Entry const& part : first == 5 ? std::vector{*entry} : entry->components(dimensions)) {
      set(dynamics.velocity, k++, part, part.number());
    }
  }
  return dynamics;
}

/// Scales the mass and the inertia of a copy, so that it has the density of the original.
void scale_mass(Dynamics& dynamics, double scale, int dimensions) {
  if (dynamics.mass) *dynamics.mass *= pow(scale, dimensions);
  if (dynamics.inertia) dynamics.inertia = pow(scale, dimensions + 2) * *dynamics.inertia;
  if (dynamics.centre_of_mass) dynamics.centre_of_mass = scale * *dynamics.centre_of_mass;
}

/// Returns whether a body's motion or its copies may carry its points along an axis.
bool slides_along(int axis, Body const& body, std::vector<Copy> const& copies) {
  auto const changes = [&](int k) {
    return body.drives(k) || (body.dynamics && body.dynamics->free[k]);
  };
  auto const differs = [&](Copy const& copy) {
    return copy.offset[axis] != copies[0].offset[axis] || copy.scale != copies[0].scale;
  };
  return changes(axis) || changes(3 + (axis + 1) % 3) || changes(3 + (axis + 2) % 3) ||
         std::ranges::any_of(copies, differs);
}

/// Describes where a body's shape is used. Open meshes are fitted to the first copy.
ShapeUse use_of(Body const& body, std::vector<Copy> const& copies, Setup const& setup) {
  auto const [least, most] = std::ranges::minmax(copies, {}, &Copy::scale);
  Vec3 const origin = body.position({}, setup.time.start) + copies[0].offset;
  Mat3 const axes = axes_of(body.rotation({}, setup.time.start)) / copies[0].scale;
  return {.origin = origin,
          .placements = {{axes, origin}},
          .cells = {setup.grid.spacing / most.scale, setup.grid.spacing / least.scale},
          .refinement = 1 << setup.finest_level(),
          .fixed = !body.is_driven() && !body.dynamics && copies.size() == 1,
          .slides = vec<3>([&](auto j) { return slides_along(j, body, copies); }),
          .holds_fluid = body.invert};
}

}  // namespace

void read_body(Entry const& table, CaseInputs& inputs, Names& names, Setup& setup) {
  int const dimensions = setup.dimensions;
  auto const file = table.find("copies");
  std::vector<Copy> copies(1);
  if (file) {
    NumberTable const rows = inputs.table(*file);
    copies = file->blame([&] { return copies_in(rows, dimensions); });
    Words columns(axis_names.begin(), axis_names.begin() + dimensions);
    if (scale_column(rows, dimensions) >= 0) columns.emplace_back("scale");
    inputs.warn(*file, rows.doubts(columns));
  }
  body_limit.require(setup.bodies.size() + copies.size(), file.value_or(table).node());

  Body body;
  body.key = table.node().path;
  Placing const placing = read_placing(table, dimensions);
  body.position = placing.position;
  body.rotation = placing.rotation;
  body.velocity = placing.velocity;
  body.spin = placing.spin;
  if (auto const invert = table.find("invert")) body.invert = invert->boolean();
  if (auto const roughness = table.find("roughness"))
    body.roughness = read_roughness(*roughness, setup);
  if (auto const dynamics = table.find("dynamics"))
    body.dynamics = read_dynamics(*dynamics, body, dimensions);
  body.shape = std::make_shared<Shape>(read_shape(
      table, {"name", "velocity", "angular_velocity", "invert", "roughness", "copies", "dynamics"},
      setup, inputs, use_of(body, copies, setup)));
  Entry const name = table.at("name", "name = \"cylinder\"");
  for (std::size_t n = 0; n < copies.size(); ++n) {
    Body& copy = setup.bodies.emplace_back(body);
    copy.name = name.name(names, file ? std::to_string(n) : "");
    copy.offset = copies[n].offset;
    copy.scale = copies[n].scale;
    if (copy.dynamics) scale_mass(*copy.dynamics, copy.scale, dimensions);
  }
}

}  // namespace nuphar::detail
