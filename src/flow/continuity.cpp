#include "nuphar/flow/continuity.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// The flow through the sides of one stretch of fluid.
struct Budget {
  double net = 0;
  double gross = 0;
  bool vented = false;
  Side const* source = nullptr;
};

void require_way_out(Setup const& setup, Census& census, double t) {
  std::map<std::int64_t, Budget> budgets;
  for (Side const& side : setup.sides) {
    bool const vent = side.kind.open;
    if (!vent && side.velocity.is_zero(side.axis)) continue;
    for (Vec3 const& x : setup.sample_points(std::numeric_limits<int>::max(), side)) {
      Index<3> const cell = cell_at(setup.grid, x);
      if (!census.is_fluid(cell)) continue;
      double const speed = side.velocity(x, t)[side.axis];
      Budget& budget = budgets[setup.bodies.empty() ? 0 : census.region(cell)];
      budget.net += (1 - 2 * side.high) * speed;
      budget.gross += abs(speed);
      budget.vented = budget.vented || vent;
      if (budget.source == nullptr) budget.source = &side;
    }
  }
  for (auto const& [region, budget] : budgets) {
    // Whole cells count here, so bodies make the sums rough.
    double const slack = setup.bodies.empty() ? 0.01 : 0.1;
    if (budget.vented || !(abs(budget.net) > slack * budget.gross)) continue;
    bool const has_outflow = setup.has_open_side();
    throw KeyError(
        "boundary." + budget.source->name(),
        has_outflow || budgets.size() > 1
            ? "the fluid that crosses this face has no way on, because bodies block it "
              "fully. Leave a gap of a few cells."
            : "the fluid that crosses this face has no way on, and cannot be compressed. "
              "Make another face an \"outflow\".");
  }
}

}  // namespace

void check_continuity(Setup const& setup, Census& census) {
  bool crossed = false;
  bool unsteady = false;
  for (Side const& side : setup.sides) {
    crossed = crossed || !side.velocity.is_zero(side.axis);
    unsteady = unsteady || side.velocity.uses(Op::t);
  }
  if (!crossed) return;
  if (!setup.bodies.empty()) census.find_regions();
  require_way_out(setup, census, setup.time.start);
  // The census holds at later times only if the bodies stay where they are.
  if (unsteady && std::ranges::none_of(setup.bodies, &Body::moves)) {
    require_way_out(setup, census,
                    setup.time.start + 0.618034 * (setup.time.end - setup.time.start));
  }
}

}  // namespace nuphar::detail
