#include "nuphar/shape/shape.hpp"

#include <algorithm>

#include "nuphar/shape/rotation.hpp"

namespace nuphar::detail {
namespace {

/// Compiles the formula in `text`, in which the name `a` stands for the formula `a`.
Formula with_a(std::string const& text, Formula const& a) {
  return Formula::parse(text, {{"a"}, [&](std::string const& /*name*/) { return a; }});
}

}  // namespace

void Shape::place(Formula3 const& position, Formula3 const& rotation) {
  if (!position.uses(Op::t) && !rotation.uses(Op::t)) {
    Placement const fixed{axes_of(rotation({}, 0)), position({}, 0)};
    if (fixed.axes != identity3 || fixed.origin != Vec3{}) placements.push_back(fixed);
    return;
  }
  auto const name = [](int j) { return std::string(1, "xyz"[j % 3]); };
  Formula3 map;
  for (int j = 0; j < 3; ++j) map[j] = with_a(name(j) + " - a", position[j]);
  placements.push_back({.map = std::make_shared<Formula3>(map)});
  for (int j = 2; j >= 0; --j) {
    if (rotation.is_zero(j)) continue;
    map[j] = with_a(name(j), 0);
    map[(j + 1) % 3] = with_a("cos(a)*" + name(j + 1) + " + sin(a)*" + name(j + 2), rotation[j]);
    map[(j + 2) % 3] = with_a("cos(a)*" + name(j + 2) + " - sin(a)*" + name(j + 1), rotation[j]);
    placements.push_back({.map = std::make_shared<Formula3>(map)});
  }
}

bool Shape::deforms() const {
  return std::ranges::any_of(parts, &Shape::deforms) ||
         std::ranges::any_of(placements,
                             [](Placement const& p) { return p.map && p.map->uses(Op::t); });
}

Box Shape::own_box() const {
  if (!parts.empty()) {
    Box all = parts[0].box();
    for (Shape const& part : parts) {
      if (combination == Combination::unite) all.add(part.box());
      if (combination == Combination::intersect) all = all.overlap(part.box());
    }
    return all;
  }
  if (mesh) return mesh->box();
  if (voxels) return voxels->box();
  if (polygon) {
    Vec3 const span{0, 0, primitive.half[2]};
    return {polygon->box().low - span, polygon->box().high + span};
  }
  return primitive.kind < Primitive::Kind::formula ? Box::around({}, primitive.half)
                                                   : Box::endless();
}

Box placed(Box box, std::vector<Placement> const& placements) {
  for (std::size_t n = placements.size(); n-- > 0;) {
    Placement const& step = placements[n];
    box = step.map ? Box::endless() : box.placed(step.axes, step.origin);
  }
  return box;
}

}  // namespace nuphar::detail
