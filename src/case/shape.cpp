#include "case/shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "case/mesh.hpp"
#include "case/voxels.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/words.hpp"

namespace nuphar::detail {
namespace {

using Kind = Primitive::Kind;

std::vector<std::pair<std::string, Words>> const shape_keys{
    {"circle", {"radius"}},
    {"sphere", {"radius"}},
    {"box", {"size"}},
    {"cylinder", {"radius", "axis", "length"}},
    {"capsule", {"radius", "length"}},
    {"torus", {"radius", "tube_radius", "axis"}},
    {"naca", {"digits", "chord", "span"}},
    {"polygon", {"points", "file", "scale", "span"}},
    {"mesh", {"file", "scale", "thickness", "solid"}},
    {"voxels", {"file", "voxel_size", "threshold"}},
    {"sdf", {"distance"}},
    {"union", {"parts"}},
    {"intersection", {"parts"}},
    {"difference", {"parts"}}};

/// Checks the table's keys, and returns the kind of shape that it describes.
std::string kind_of(Entry const& table, Words keys) {
  keys.insert(keys.end(), {"shape", "position", "rotation", "map"});
  Words kinds;
  Words all = keys;
  for (auto const& [kind, own] : shape_keys) {
    kinds.push_back(kind);
    std::ranges::copy_if(own, std::back_inserter(all),
                         [&](auto const& key) { return std::ranges::count(all, key) == 0; });
  }
  if (!table.find("shape")) table.allow(all);
  auto const& [kind, own] = shape_keys[table.at("shape", "shape = \"circle\"").choice(kinds)];
  keys.insert(keys.end(), own.begin(), own.end());
  table.allow(keys);
  return kind;
}

Primitive read_primitive(Entry const& table, std::string const& kind, int dimensions) {
  if (kind == "box") {
    Primitive box{Kind::box, filled<3>(infinity)};
    auto const size = table.at("size", dimensions == 2 ? "size = [1, 1]" : "size = [1, 1, 1]")
                          .components(dimensions);
    for (int j = 0; j < dimensions; ++j) box.half[j] = size[j].not_negative() / 2;
    return box;
  }
  double const radius = table.at("radius", "radius = 0.5").positive();
  auto const axis = table.find("axis");
  Primitive round{Kind::sphere, filled<3>(radius), axis ? axis->choice(axis_names) : 2};
  if (kind == "cylinder") {
    round.kind = Kind::cylinder;
    round.half[round.axis] = table.positive_or("length", infinity) / 2;
  } else if (kind == "capsule") {
    round.kind = Kind::capsule;
    round.half[0] += table.at("length", "length = 2").not_negative() / 2;
  } else if (kind == "torus") {
    double const tube = table.at("tube_radius", "tube_radius = 0.1").positive();
    round.kind = Kind::torus;
    round.half = filled<3>(radius + tube);
    round.half[round.axis] = tube;
  }
  return round;
}

Polygon read_naca(Entry const& table, double chord) {
  Entry const entry = table.at("digits", "digits = \"2412\"");
  std::string digits = entry.node().kind == Node::Kind::number
                           ? fmt::format("{:04}", entry.count(0, 9999))
                           : lower_case(entry.text());
  std::erase(digits, ' ');
  if (digits.starts_with("naca")) digits.erase(0, 4);
  if (digits.size() != 4 || digits.find_first_not_of("0123456789") != std::string::npos) {
    entry.fail(
        R"(expected four digits, as in "2412". For other sections, use a "polygon" with a file.)");
  }
  return entry.blame([&] { return Polygon::naca(digits, chord); });
}

Polygon read_polygon(Entry const& table, CaseInputs& inputs) {
  auto const scaled = [scale = table.positive_or("scale", 1)](std::vector<Vec3> points) {
    for (Vec3& x : points) x = scale * x;
    return Polygon(points);
  };
  auto const file = table.find("file");
  if (!file) {
    Entry const list =
        table.at("points", R"(points = [[0, 0], [1, 0], [0, 1]], or file = "foil.dat")");
    std::vector<Vec3> points;
    for (Entry const& point : list.items()) {
      if (point.items().size() != 2) point.fail("expected x and y, as in [0, 1].");
      points.push_back(point.vector(2));
    }
    return list.blame([&] { return scaled(points); });
  }
  if (table.find("points")) file->fail("give either points or a file, and not both.");
  NumberTable const rows = inputs.table(*file);
  inputs.warn(*file, rows.doubts({"x", "y"}));
  return file->blame([&] {
    auto const points = outline_in(rows);
    try {
      return scaled(points);
    } catch (Error const& error) {
      refuse_file(rows.name, 0, error.what());
    }
  });
}

/// Returns the factor by which a map magnifies lengths near the origin, or 1 if that is zero or not
/// finite.
double stretch_of(Formula3 const& map, double step) {
  double const stretch = max<3>([&](auto j) {
    return norm(map(step * identity3[j], 0) - map(-step * identity3[j], 0)) / (2 * step);
  });
  return stretch > 0 && stretch < infinity ? stretch : 1;
}

struct ShapeReader {
  Setup const& setup;
  CaseInputs& inputs;

  /// On entry, `use` describes the coordinates around the shape.
  Shape read(Entry const& table, Words const& other, ShapeUse use, int depth) const {
    int const dimensions = setup.dimensions;
    std::string const kind = kind_of(table, other);
    if (dimensions == 2 && (kind == "cylinder" || kind == "mesh")) {
      table.find("shape")->fail(fmt::format(R"(a {} is 3D. In 2D, use "{}".)", kind,
                                            kind == "mesh" ? "polygon" : "circle"));
    }
    Shape shape;
    if (depth > 0) {
      Placing const placing = read_placing(table, dimensions);
      shape.place(placing.position, placing.rotation);
    }
    if (auto const entry = table.find("map")) {
      Formula3 map = entry->formulas(dimensions, {dimensions, true});
      if (dimensions == 2) map[2] = Formula::parse("z", {});
      use.cells = stretch_of(map, use.cells[0]) * use.cells;
      shape.placements.push_back({.map = std::make_shared<Formula3>(map)});
    }
    use.placements.insert(use.placements.end(), shape.placements.begin(), shape.placements.end());
    if (kind == "union" || kind == "intersection" || kind == "difference") {
      shape.combination =
          kind == "union" ? Combination::unite
                          : (kind == "difference" ? Combination::subtract : Combination::intersect);
      read_parts(table, use, depth, shape);
    } else if (kind == "naca" || kind == "polygon") {
      read_section(table, kind == "naca", shape);
    } else if (kind == "mesh") {
      read_mesh_shape(table, setup.grid, use, inputs, shape);
    } else if (kind == "voxels") {
      read_voxel_shape(table, setup, use, inputs, shape);
    } else if (kind == "sdf") {
      shape.primitive.kind = Kind::formula;
      shape.distance = read_distance(table);
    } else {
      shape.primitive = read_primitive(table, kind, dimensions);
    }
    return shape;
  }

  void read_parts(Entry const& table, ShapeUse use, int depth, Shape& shape) const {
    Entry const parts = table.at(
        "parts", R"(parts = [{ shape = "circle", radius = 1 }, { shape = "box", size = [3, 1] }])");
    if (depth == most_nesting) {
      parts.fail(
          fmt::format("shapes nest at most {} deep. Put more parts in one list.", most_nesting));
    }
    for (Entry const& entry : parts.items()) {
      if (shape.combination == Combination::subtract && shape.parts.size() == 1) {
        use.holds_fluid = !use.holds_fluid;
      }
      Shape const& part = shape.parts.emplace_back(read(entry, {}, use, depth + 1));
      for (int j = 0; j < 3; ++j) {
        if (part.extended_about[j]) shape.extended_about[j] = part.extended_about[j];
      }
    }
    if (shape.parts.empty()) parts.fail("list one or more shapes here.");
  }

  void read_section(Entry const& table, bool naca, Shape& shape) const {
    if (auto const span = table.find("span"); span && setup.dimensions == 2) {
      span->fail("a 2D case has no span. Remove it.");
    }
    shape.primitive = {Kind::polygon, {0, 0, table.positive_or("span", infinity) / 2}};
    if (naca) shape.chord = table.positive_or("chord", 1);
    shape.polygon = std::make_shared<Polygon>(naca ? read_naca(table, shape.chord)
                                                   : read_polygon(table, inputs));
    if (auto const file = table.find("file"); file && lower_case(file->text()).ends_with(".dat")) {
      shape.chord = shape.polygon->box().extent()[0];
    }
  }

  Formula read_distance(Entry const& table) const {
    Entry const entry = table.at("distance", "distance = \"hypot(x, y) - 0.5\"");
    if (entry.formula({setup.dimensions, true}).mentions(Op::t)) {
      entry.fail(
          "a shape that changes with t would push no fluid. Move the body with position and "
          "rotation, or deform it with map.");
    }
    return entry.formula({setup.dimensions});
  }
};

}  // namespace

Placing read_placing(Entry const& table, int dimensions) {
  Placing placing;
  auto const read = [&](Entry const& entry, bool is_angular, bool varies) {
    if (!is_angular || dimensions == 3) return entry.formulas(dimensions, {0, varies});
    return Formula3{{0, 0, entry.formula({0, varies})}};
  };
  if (auto const entry = table.find("velocity")) placing.velocity = read(*entry, false, true);
  if (auto const entry = table.find("angular_velocity")) placing.spin = read(*entry, true, true);
  // A position or a rotation that is integrated is only the value at the start.
  if (auto const entry = table.find("position"))
    placing.position = read(*entry, false, !placing.velocity);
  if (auto const entry = table.find("rotation"))
    placing.rotation = read(*entry, true, !placing.spin);
  return placing;
}

Shape read_shape(Entry const& table, Words const& other, Setup const& setup, CaseInputs& inputs,
                 ShapeUse const& use) {
  return ShapeReader{setup, inputs}.read(table, other, use, 0);
}

}  // namespace nuphar::detail
