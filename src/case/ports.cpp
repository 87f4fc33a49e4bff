#include "case/ports.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nuphar::detail {
namespace {

/// Places a port on the open end of a mesh that is nearest to it.
void place_on_end(Entry const& at, Setup const& setup, std::vector<MeshNote> const& meshes,
                  Port& port) {
  std::optional<OpenEnd> nearest;
  for (MeshNote const& mesh : meshes) {
    for (OpenEnd const& in_cells : mesh.open_ends) {
      OpenEnd const end = in_cells.in(setup.grid);
      if (!nearest || norm(end.centre - port.at) < norm(nearest->centre - port.at)) nearest = end;
    }
  }
  if (!nearest || norm(nearest->centre - port.at) > 1.5 * nearest->reach) {
    at.fail(fmt::format(
        "this is not near an open end of an inverted mesh{}. For a port on any other wall, add its "
        "normal, which points into the fluid, and its radius.",
        nearest
            ? fmt::format(". The nearest is at [{:.6g}]", fmt::join(nearest->centre.values, ", "))
            : ""));
  }
  port.at = nearest->centre;
  port.normal = nearest->normal;
  port.radius = nearest->reach;
}

Windkessel read_windkessel(Entry const& table) {
  table.allow({"r1", "c", "r2", "initial"});
  auto const initial = table.find("initial");
  return {table.at("r1", "r1 = 1e8").not_negative(), table.at("c", "c = 1e-10").not_negative(),
          table.at("r2", "r2 = 1e9").not_negative(), initial ? initial->number() : 0};
}

void read_drive(Entry const& table, Port& port) {
  auto const rate = table.find("flow_rate");
  auto const pressure = table.find("pressure");
  auto const windkessel = table.find("windkessel");
  if (int{rate.has_value()} + int{pressure.has_value()} + int{windkessel.has_value()} != 1)
    table.fail("give a port just one of flow_rate, pressure and windkessel.");
  if (rate) port.flow_rate = rate->formula({0, true});
  if (pressure) port.pressure = pressure->formula({0, true});
  if (windkessel) port.windkessel = read_windkessel(*windkessel);
  if (auto const profile = table.find("profile"))
    port.plug = profile->choice({"parabolic", "plug"}) == 1;
}

}  // namespace

Port read_port(Entry const& table, Setup const& setup, std::vector<MeshNote> const& meshes,
               Names& names) {
  table.allow({"name", "at", "normal", "radius", "flow_rate", "profile", "pressure", "windkessel",
               "scalars"});
  Entry const at = table.at("at", "at = [0, 0, 0]");
  Port port{.name = table.at("name", "name = \"inlet\"").name(names),
            .key = table.node().path,
            .at = at.vector(setup.dimensions)};
  if (table.find("normal") || table.find("radius")) {
    port.normal = table.at("normal", "normal = [1, 0, 0]").direction(setup.dimensions);
    port.radius = table.at("radius", "radius = 0.5").positive();
    // What `check` lists for an open end stands for all of that end, even if it is not round.
    for (MeshNote const& mesh : meshes) {
      for (OpenEnd const& in_cells : mesh.open_ends) {
        OpenEnd const end = in_cells.in(setup.grid);
        if (norm(end.centre - port.at) + abs(end.radius - port.radius) < 0.02 * end.radius)
          port.radius = end.reach;
      }
    }
  } else {
    place_on_end(at, setup, meshes, port);
  }
  read_drive(table, port);
  if (auto const scalars = table.find("scalars")) {
    if (setup.scalars.empty())
      scalars->fail("the case has no scalar. Add a [[scalar]], or remove this.");
    Words known(setup.scalars.size());
    std::ranges::transform(setup.scalars, known.begin(), &CarriedScalar::name);
    scalars->allow(known);
    for (int n = 0; n < std::ssize(known); ++n) {
      if (auto const value = scalars->find(known[n]))
        port.scalars[n] = value->formula({setup.dimensions, true});
    }
  }
  return port;
}

}  // namespace nuphar::detail
