#include "nuphar/flow/continuity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// A cell's face on a side of the domain, through which fluid may pass.
struct Opening {
  Side const* side;
  Vec3 place;
  double openness;
  std::int64_t region;  ///< The connected region of fluid behind it, or -1 if it is mostly solid.

  /// Returns the speed into the domain that the boundary condition asks for.
  double speed(double t) const {
    return (1 - 2 * side->high) * side->velocity(place, t)[side->axis];
  }
};

/// The sums of the flow through some openings.
struct Budget {
  double net = 0;
  double gross = 0;
  double peak = 0;
  bool vented = false;           ///< One of the openings is on an outflow.
  Side const* source = nullptr;  ///< The first side that fluid crosses.
  Port const* port = nullptr;    ///< The last port.

  void add(Side const& side, double flow) {
    net += flow;
    gross += abs(flow);
    peak = max(peak, abs(flow));
    vented = vented || side.kind.open;
    if (source == nullptr && flow != 0) source = &side;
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
    return vented || !(abs(net) > (source == nullptr ? 1e-5 : share) * gross);
  }

  [[noreturn]] void refuse(char const* message) const {
    if (port != nullptr) {
      throw KeyError(
          port->key + ".flow_rate",
          fmt::format("the flow rates into this port's fluid do not balance, but are off by "
                      "{:.3g}%, and the fluid cannot be compressed. An outlet's rate is "
                      "negative. Make the rates add up to zero, or give one port a pressure.",
                      200 * abs(net) / (gross + abs(net))));
    }
    throw KeyError("boundary." + source->name(), message);
  }
};

std::vector<Opening> openings_of(Setup const& setup, Patches const& patches, SolidMask& mask) {
  std::vector<Opening> openings;
  for (Side const& side : setup.sides) {
    if (!side.kind.open && side.velocity.is_zero(side.axis)) continue;
    for (Vec3 const& x : setup.sample_points(std::numeric_limits<int>::max(), side)) {
      Opening& opening = openings.emplace_back(Opening{&side, x, 1, 0});
      if (setup.bodies.empty()) continue;
      Index<3> const cell = cell_at(setup.grid, x);
      HostScene const scene = mask.arrangement().scene(patches[finest_at(patches, x)].level);
      double const h = scene.grid.spacing;
      opening.openness = openness(scene.nearest(x, wall_reach * h).distance / h);
      opening.region = opening.openness > 0.4 && mask.is_fluid(cell) ? mask.region(cell) : -1;
    }
  }
  return openings;
}

/// Gives the connected region of fluid that each port opens into.
std::vector<std::int64_t> regions_of_ports(Setup const& setup, std::vector<PortShape> const& shapes,
                                           SolidMask& mask) {
  std::vector<std::int64_t> regions;
  regions.reserve(shapes.size());
  for (PortShape const& shape : shapes) {
    Index<3> const cell =
        cell_at(setup.grid, shape.centre + wall_reach * shape.spacing * shape.normal);
    regions.push_back(setup.bodies.empty() || !mask.is_fluid(cell) ? 0 : mask.region(cell));
  }
  return regions;
}

/// Notes which ports reach an open side, and refuses ports whose pressures have no common level.
void connect_ports(Setup const& setup, std::vector<Opening> const& openings,
                   std::vector<std::int64_t> const& regions, std::vector<PortShape>& shapes) {
  auto const held =
      std::ranges::find_if(setup.ports, [](Port const& port) { return !port.flow_rate; });
  for (std::size_t n = 0; n < shapes.size(); ++n) {
    shapes[n].vented = std::ranges::any_of(openings, [&](Opening const& opening) {
      return opening.side->kind.open && opening.region == regions[n];
    });
    if (held == setup.ports.end() || regions[n] == regions[held - setup.ports.begin()]) continue;
    throw KeyError(
        setup.ports[n].key,
        fmt::format("no fluid connects this port with \"{}\". Open the way between them "
                    "with finer cells or, for separate vessels, give all ports flow rates.",
                    held->name));
  }
}

void require_way_out(Setup const& setup, std::vector<Opening> const& openings,
                     std::vector<std::int64_t> const& port_regions, double t, bool fixed) {
  std::map<std::int64_t, Budget> regions;
  Budget whole;
  for (std::size_t n = 0; n < port_regions.size(); ++n) {
    double const face = pow(setup.grid.spacing, setup.dimensions - 1);
    // Bodies that move may make room for what the ports bring, which only the run can tell.
    for (Budget* budget : {&whole, &regions[port_regions[n]]})
      budget->add(setup.ports[n], t, face, !fixed);
  }
  for (Opening const& opening : openings) {
    double const speed = opening.speed(t);
    whole.add(*opening.side, opening.openness * speed);
    if (opening.region >= 0) regions[opening.region].add(*opening.side, speed);
  }
  for (auto const& [region, budget] : regions) {
    // Only whole faces count for a region, so bodies make its sums rough.
    if (budget.is_balanced(setup.bodies.empty() ? 0.01 : 0.1)) continue;
    budget.refuse(whole.vented || regions.size() > 1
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
void require_way_in(std::vector<Opening> const& openings, std::vector<double> const& times) {
  Budget covered;
  for (Opening const& opening : openings) {
    for (double const t : times) {
      double const speed = opening.speed(t);
      if (speed != 0 && opening.region >= 0) return;
      covered.add(*opening.side, speed);
    }
  }
  if (covered.source == nullptr) return;
  covered.refuse(
      "bodies cover all of this inflow, so no fluid can enter. A pipe needs invert = true, and "
      "must reach this side. For any other body, check its position and its scale.");
}

}  // namespace

void check_continuity(Setup const& setup, Patches const& patches, SolidMask& mask,
                      std::vector<PortShape>& ports) {
  bool crossed = !ports.empty();
  bool unsteady = crossed;
  for (Side const& side : setup.sides) {
    crossed = crossed || !side.velocity.is_zero(side.axis);
    unsteady = unsteady || side.velocity.uses(Op::t);
  }
  if (!crossed) return;
  if (!setup.bodies.empty()) mask.find_regions();
  auto const openings = openings_of(setup, patches, mask);
  auto const port_regions = regions_of_ports(setup, ports, mask);
  connect_ports(setup, openings, port_regions, ports);
  // The mask holds at later times only if the bodies stay where they are.
  bool const fixed = std::ranges::none_of(setup.bodies, &Body::moves);
  std::vector<double> times =
      setup.time.samples(unsteady && fixed ? (openings.empty() ? 256 : 4) : 0);
  times.pop_back();
  if (fixed) require_way_in(openings, times);
  for (double const t : times) require_way_out(setup, openings, port_regions, t, fixed);
}

}  // namespace nuphar::detail
