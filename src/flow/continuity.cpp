#include "nuphar/flow/continuity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "nuphar/core/error.hpp"
#include "nuphar/immersed/fluid_regions.hpp"
#include "nuphar/parallel/shipping.hpp"

namespace nuphar::detail {
namespace {

/// These stand in place of a region of fluid: for the faces that are mostly solid, and for all.
constexpr std::int64_t covered = FluidRegions::solid;
constexpr std::int64_t everywhere = covered - 1;

constexpr int no_side = 6;

/// A cell's face on a side of the domain, through which fluid may pass.
struct Opening {
  int side;
  Vec3 place;
  double openness;
  std::int64_t region;  ///< The connected region of fluid behind it.
};

/// The sums of the flow through some openings.
struct Budget {
  double net = 0;
  double gross = 0;
  double peak = 0;
  bool vented = false;         ///< One of the openings is on an outflow.
  int source = no_side;        ///< The first side that fluid crosses.
  Port const* port = nullptr;  ///< The last port.

  void add(Budget const& sides) {
    net += sides.net;
    gross += sides.gross;
    peak = max(peak, sides.peak);
    vented = vented || sides.vented;
    source = min(source, sides.source);
  }

  /// `face` is the area of a cell's face.
  void add(Port const& own, double t, double face, bool excused) {
    double const flow = own.flow_rate.value_or(0)({}, t) / face;
    net += flow;
    gross += abs(flow);
    vented = vented || excused || !own.flow_rate;
    port = &own;
  }

  /// The flows through ports alone are exact, and must balance more closely.
  bool is_balanced(double share) const {
    return vented || !(abs(net) > (source == no_side ? 1e-5 : share) * gross);
  }

  [[noreturn]] void refuse(Setup const& setup, char const* message) const {
    if (port != nullptr) {
      throw KeyError(
          port->key + ".flow_rate",
          fmt::format("the flow rates into this port's fluid do not balance, but are off by "
                      "{:.3g}%, and the fluid cannot be compressed. An outlet's rate is "
                      "negative. Make the rates add up to zero, or give one port a pressure.",
                      200 * abs(net) / (gross + abs(net))));
    }
    throw KeyError("boundary." + setup.sides[source].name(), message);
  }
};

/// The budget of each region of fluid.
using Budgets = std::map<std::int64_t, Budget>;

bool may_be_crossed(Side const& side) {
  return side.kind.open || !side.velocity.is_zero(side.axis);
}

/// Gives this rank's share of the openings.
std::vector<Opening> openings_of(Setup const& setup, Patches const& patches, SolidMask const& mask,
                                 FluidRegions& regions) {
  Grid<3> const& grid = setup.grid;
  std::vector<Opening> openings;
  for (int n = 0; n < std::ssize(setup.sides); ++n) {
    Side const& side = setup.sides[n];
    int const layer = side.high * (grid.size[side.axis] - 1);
    Region<3> const cells = grid.cells().along(side.axis, layer, layer + 1);
    auto const [begin, end] = own_range(may_be_crossed(side) ? cells.size() : 0);
    for (std::int64_t k = begin; k < end; ++k) {
      Vec3 x = grid.centre(cells.cell(k));
      x[side.axis] = side.place(grid);
      Opening& opening = openings.emplace_back(Opening{n, x, 1, regions.of(cells.cell(k))});
      if (setup.bodies.empty()) continue;
      HostScene const scene = mask.arrangement().scene(patches[finest_at(patches, x)].level);
      double const h = scene.grid.spacing;
      opening.openness = openness(scene.nearest(x, wall_reach * h).distance / h);
      if (!(opening.openness > 0.4)) opening.region = covered;
    }
  }
  return openings;
}

/// Sums, over all ranks, the flows into the domain that the boundary conditions ask for.
Budgets flows_through(Setup const& setup, std::vector<Opening> const& openings, double t) {
  Budgets own;
  for (Opening const& opening : openings) {
    Side const& side = setup.sides[opening.side];
    auto const add = [&](std::int64_t region, double flow) {
      own[region].add(
          {flow, abs(flow), abs(flow), side.kind.open, flow != 0 ? opening.side : no_side});
    };
    double const speed = (1 - 2 * side.high) * side.velocity(opening.place, t)[side.axis];
    add(opening.region, speed);
    add(everywhere, opening.openness * speed);
  }
  std::vector<Keyed<Budget>> list;
  list.reserve(own.size());
  for (auto const& [region, budget] : own) list.push_back({region, budget});
  Budgets all;
  for (auto const& [region, budget] : from_all_ranks(std::move(list))) all[region].add(budget);
  return all;
}

/// Gives the connected region of fluid that each port opens into.
std::vector<std::int64_t> regions_of_ports(Setup const& setup, std::vector<PortShape> const& shapes,
                                           FluidRegions& regions) {
  std::vector<std::int64_t> found;
  found.reserve(shapes.size());
  for (PortShape const& shape : shapes) {
    Vec3 const inside = shape.centre + wall_reach * shape.spacing * shape.normal;
    found.push_back(max<std::int64_t>(regions.of(cell_at(setup.grid, inside)), 0));
  }
  return found;
}

/// Notes which ports reach an open side, and refuses ports whose pressures have no common level.
void connect_ports(Setup const& setup, Budgets sides, std::vector<std::int64_t> const& regions,
                   std::vector<PortShape>& shapes) {
  auto const held =
      std::ranges::find_if(setup.ports, [](Port const& port) { return !port.flow_rate; });
  for (std::size_t n = 0; n < shapes.size(); ++n) {
    shapes[n].vented = sides[regions[n]].vented;
    if (held == setup.ports.end() || regions[n] == regions[held - setup.ports.begin()]) continue;
    throw KeyError(
        setup.ports[n].key,
        fmt::format("no fluid connects this port with \"{}\". Open the way between them "
                    "with finer cells or, for separate vessels, give all ports flow rates.",
                    held->name));
  }
}

void require_way_out(Setup const& setup, Budgets regions,
                     std::vector<std::int64_t> const& port_regions, double t, bool fixed) {
  Budget whole = regions[everywhere];
  regions.erase(everywhere);
  regions.erase(covered);
  for (std::size_t n = 0; n < port_regions.size(); ++n) {
    double const face = pow(setup.grid.spacing, setup.dimensions - 1);
    // Bodies that move may make room for what the ports bring, which only the run can tell.
    for (Budget* budget : {&whole, &regions[port_regions[n]]})
      budget->add(setup.ports[n], t, face, !fixed);
  }
  for (auto const& [region, budget] : regions) {
    // Only whole faces count for a region, so bodies make its sums rough.
    if (budget.is_balanced(setup.bodies.empty() ? 0.01 : 0.1)) continue;
    budget.refuse(setup,
                  whole.vented || regions.size() > 1
                      ? "the fluid that crosses this side has no way on, because bodies block it "
                        "fully. Leave a gap of a few cells, or make a pipe reach the outflow."
                      : "the fluid that crosses this side has no way on, and cannot be compressed. "
                        "Make another side an \"outflow\".");
  }
  // The solver stops at the same imbalance.
  if (fixed && !whole.is_balanced(0.01) && abs(whole.net) > whole.peak) {
    throw KeyError("boundary",
                   "what flows into the domain does not match what flows out, and the fluid cannot "
                   "be compressed. Make a side an \"outflow\", or balance the inflows.");
  }
}

/// Refuses a case in which fluid is meant to cross the sides, but only where they are solid.
void require_way_in(Setup const& setup, std::vector<Budgets> const& at_times) {
  Budget blocked;
  for (Budgets const& regions : at_times) {
    for (auto const& [region, budget] : regions) {
      if (region >= 0 && budget.source != no_side) return;
      if (region == covered) blocked.add(budget);
    }
  }
  if (blocked.source == no_side) return;
  blocked.refuse(
      setup,
      "bodies cover all of this inflow, so no fluid can enter. A pipe needs invert = true, and "
      "must reach this side. For any other body, check its position and its scale.");
}

}  // namespace

void check_continuity(Setup const& setup, Patches const& patches, SolidMask const& mask,
                      std::vector<PortShape>& ports) {
  bool crossed = !ports.empty();
  bool unsteady = crossed;
  for (Side const& side : setup.sides) {
    crossed = crossed || !side.velocity.is_zero(side.axis);
    unsteady = unsteady || side.velocity.uses(Op::t);
  }
  if (!crossed) return;
  FluidRegions regions(patches[0], mask);
  auto const openings = openings_of(setup, patches, mask, regions);
  // The mask holds at later times only if the bodies stay where they are.
  bool const fixed = std::ranges::none_of(setup.bodies, &Body::moves);
  int const samples = std::ranges::any_of(setup.sides, may_be_crossed) ? 4 : 256;
  std::vector<double> times = setup.time.samples(unsteady && fixed ? samples : 0);
  times.pop_back();
  std::vector<Budgets> flows;
  flows.reserve(times.size());
  for (double const t : times) flows.push_back(flows_through(setup, openings, t));
  auto const port_regions = regions_of_ports(setup, ports, regions);
  connect_ports(setup, flows[0], port_regions, ports);
  if (fixed) require_way_in(setup, flows);
  for (std::size_t n = 0; n < times.size(); ++n)
    require_way_out(setup, flows[n], port_regions, times[n], fixed);
}

}  // namespace nuphar::detail
