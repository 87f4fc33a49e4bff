#include "case/models.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/eddy_models.hpp"
#include "nuphar/core/spelling.hpp"

namespace nuphar::detail {
namespace {

void read_sides(Entry const& table, Setup const& setup, CarriedScalar& scalar) {
  Words keys(axis_names.begin(), axis_names.begin() + setup.dimensions);
  for (Side const& side : setup.sides) keys.push_back(side.name());
  table.allow(keys);
  for (int n = 0; n < std::ssize(setup.sides); ++n) {
    Side const& side = setup.sides[n];
    auto entry = table.find(side.name());
    if (!entry) entry = table.find(axis_names[side.axis]);
    if (!entry) continue;
    if (side.kind.periodic)
      entry->fail("a periodic side holds no value. Remove this, or make the side a wall.");
    if (entry->node().kind == Node::Kind::table) {
      scalar.heated_sides[n] =
          entry->allow({"flux"}).at("flux", "flux = 100").formula({setup.dimensions, true});
    } else {
      scalar.on_sides[n] = entry->formula({setup.dimensions, true});
    }
  }
}

Heating read_heating(Entry const& table, Setup const& setup, CarriedScalar const& scalar,
                     Body const& body) {
  table.allow({"flux", "conductivity", "capacity", "power"});
  if (auto const flux = table.find("flux")) {
    if (table.node().children.size() > 1)
      flux->fail(
          "a body has a flux or it conducts, and not both. Remove this, and give it a power.");
    return {flux->formula({setup.dimensions, true})};
  }
  Entry const conductivity = table.at("conductivity", "conductivity = 200, or flux = 100");
  if (scalar.diffusivity == 0)
    conductivity.fail("no heat could pass to the fluid. Give the scalar a diffusivity.");
  if (body.moves())
    conductivity.fail("only a fixed body can conduct. Give this one a value or a flux.");
  if (setup.wall_model)
    conductivity.fail(
        "the wall model has no law for a body that conducts. Give this one a value or a flux.");
  auto const power = table.find("power");
  return {power ? power->formula({0, true}) : 0, conductivity.positive(),
          table.positive_or("capacity", scalar.capacity)};
}

CarriedScalar read_scalar(Entry const& table, Setup const& setup, Names& names) {
  table.allow({"name", "diffusivity", "initial", "source", "boundary", "bodies", "expansion",
               "reference", "capacity"});
  CarriedScalar scalar;
  Entry const name = table.at("name", "name = \"T\"");
  scalar.name = name.name(names);
  if (scalar.name.starts_with("mean_"))
    name.fail("names that start with mean_ are for statistics. Choose another.");
  scalar.diffusivity = table.at("diffusivity", "diffusivity = 0.01").not_negative();
  scalar.capacity = table.positive_or("capacity", 1);
  if (auto const initial = table.find("initial"))
    scalar.initial = initial->formula({setup.dimensions});
  if (auto const source = table.find("source"))
    scalar.source = source->formula({setup.dimensions, true});
  if (auto const sides = table.find("boundary")) read_sides(*sides, setup, scalar);
  if (auto const expansion = table.find("expansion")) scalar.expansion = expansion->number();
  if (auto const reference = table.find("reference")) scalar.reference = reference->number();
  return scalar;
}

}  // namespace

void read_turbulence(Entry const& table, Setup& setup) {
  table.allow({"model", "constant", "prandtl", "wall_model"});
  if (auto const wall_model = table.find("wall_model")) {
    setup.wall_model = wall_model->boolean();
    if (!table.find("model")) return;
  }
  Words names = EddyModels::names();
  names.emplace_back("none");
  Turbulence turbulence{.model = table.at("model", "model = \"wale\"").choice(names)};
  if (names[turbulence.model] == "none") return;
  EddyModels::with(turbulence.model,
                   [&](auto model) { turbulence.constant = model.default_constant; });
  if (auto const constant = table.find("constant")) turbulence.constant = constant->not_negative();
  if (auto const prandtl = table.find("prandtl")) turbulence.prandtl = prandtl->positive();
  setup.turbulence = turbulence;
}

void read_models(Entry const& root, Setup& setup) {
  // A scalar's name stands beside these in snapshots, lines and the history.
  Names names{"x", "y", "z", "u", "v", "w", "p"};
  names.insert(quantity_names.begin(), quantity_names.end());
  for (Entry const& table : root.tables("scalar"))
    setup.scalars.push_back(read_scalar(table, setup, names));
  if (auto const table = root.find("statistics")) {
    auto const start = table->allow({"start"}).find("start");
    setup.statistics_start = start ? start->not_negative() : 0;
  }
}

void require_wall_model_fits(Entry const& root, Setup const& setup) {
  if (!setup.wall_model) return;
  Entry const entry = root.at("turbulence", "").at("wall_model", "");
  if (setup.viscosity == 0)
    entry.fail("the law of the wall needs a viscosity. Give the fluid its real one.");
  if (setup.viscosity_law)
    entry.fail("the law of the wall needs a uniform viscosity. Give fluid.viscosity a number.");
}

double read_roughness(Entry const& entry, Setup const& setup) {
  double const roughness = entry.not_negative();
  if (roughness > 0 && !setup.wall_model)
    entry.fail("only the wall model feels a roughness. Set wall_model = true in [turbulence].");
  return roughness;
}

void read_scalars_on_bodies(Entry const& root, Setup& setup) {
  auto const tables = root.tables("scalar");
  for (std::size_t k = 0; k < tables.size(); ++k) {
    auto const table = tables[k].find("bodies");
    if (!table) continue;
    if (table->node().kind != Node::Kind::table)
      table->fail("expected values by the bodies' names, as in { cylinder = 1 }.");
    // The name of a [[body]] stands for all of its copies.
    auto const family = [&](Body const& body) {
      return root.node().closest(body.key + ".name").text;
    };
    Names known;
    for (int n = 0; n < std::ssize(setup.bodies); ++n) {
      Body const& body = setup.bodies[n];
      known.insert({body.name, family(body)});
      auto entry = table->find(body.name);
      if (!entry) entry = table->find(family(body));
      CarriedScalar& scalar = setup.scalars[k];
      if (entry && entry->node().kind == Node::Kind::table) {
        scalar.heated_bodies[n] = read_heating(*entry, setup, scalar, body);
      } else if (entry) {
        scalar.on_bodies[n] = entry->formula({setup.dimensions, true});
      }
    }
    for (Node const& node : table->node().children) {
      if (known.contains(node.key)) continue;
      table->find(node.key)->fail(fmt::format(
          "there is no such body. {}",
          known.empty() ? "Add a [[body]], or remove this."
                        : fmt::format("The nearest is '{}'.",
                                      nearest_word(node.key, Words(known.begin(), known.end())))));
    }
  }
}

}  // namespace nuphar::detail
