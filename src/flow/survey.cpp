#include "nuphar/flow/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "nuphar/core/error.hpp"
#include "nuphar/grid/layout.hpp"
#include "nuphar/poisson/scale.hpp"

namespace nuphar::detail {
namespace {

constexpr int lattice = 32;

/// The start, the end and times between them that no period will fit.
std::vector<double> sample_times(Timing const& time, int count) {
  std::vector<double> times{time.start, time.end};
  for (int k = 1; k <= count - 2; ++k) {
    times.push_back(time.start + (time.end - time.start) * std::fmod(k * 0.6180339887498949, 1.0));
  }
  return times;
}

Vec3 finite(Setup const& setup, std::string const& key, Formula3 const& f, Vec3 const& x,
            double t) {
  Vec3 const value = f(x, t);
  if (std::isfinite(norm(value))) return value;
  std::string const place =
      fmt::format(" at ({:g})", fmt::join(x.values, x.values + setup.dimensions, ", "));
  throw KeyError(key, fmt::format("this is not finite{}{}. Guard divisions, roots and logarithms "
                                  "with if, max or abs.",
                                  f.uses_place() ? place : "",
                                  f.uses(Op::t) ? fmt::format(" when t = {:g}", t) : ""));
}

Index<3> cell_at(Grid<3> const& grid, Vec3 const& x) {
  return grid.cells().nearest(converted<int>(1 / grid.spacing * (x - grid.origin)));
}

/// Calls visit(cell, velocity) for up to `most` places along each axis of a side that are fluid.
void each_opening(Setup const& setup, Census const& census, Side const& side, int most, double t,
                  auto const& visit) {
  std::string const key = "boundary." + side.name();
  for (Vec3 const& x : setup.sample_points(most, side)) {
    Index<3> const cell = cell_at(setup.grid, x);
    if (census.is_fluid(cell)) visit(cell, finite(setup, key, side.velocity, x, t));
  }
}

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
    bool const vent = side.kind == SideKind::outflow;
    if (!vent && side.velocity[side.axis].is_zero()) continue;
    each_opening(setup, census, side, std::numeric_limits<int>::max(), t,
                 [&](Index<3> const& cell, Vec3 const& velocity) {
                   Budget& budget = budgets[setup.bodies.empty() ? 0 : census.region(cell)];
                   budget.net += (1 - 2 * side.high) * velocity[side.axis];
                   budget.gross += abs(velocity[side.axis]);
                   budget.vented = budget.vented || vent;
                   if (budget.source == nullptr) budget.source = &side;
                 });
  }
  for (auto const& [region, budget] : budgets) {
    // Whole cells count here, so bodies make the sums rough.
    double const slack = setup.bodies.empty() ? 0.01 : 0.1;
    if (budget.vented || abs(budget.net) <= slack * budget.gross) continue;
    bool const has_outflow = std::ranges::count(setup.sides, SideKind::outflow, &Side::kind) > 0;
    throw KeyError(
        "boundary." + budget.source->name(),
        has_outflow || budgets.size() > 1
            ? "the fluid that crosses this face has no way on, because bodies block it "
              "fully. Leave a gap of a few cells."
            : "the fluid that crosses this face has no way on, and cannot be compressed. "
              "Make another face an \"outflow\".");
  }
}

void check_continuity(Setup const& setup, Census& census) {
  bool crossed = false;
  bool unsteady = false;
  for (Side const& side : setup.sides) {
    crossed = crossed || !side.velocity[side.axis].is_zero();
    unsteady = unsteady || side.velocity[side.axis].uses(Op::t);
  }
  if (!crossed) return;
  if (!setup.bodies.empty()) census.find_regions();
  require_way_out(setup, census, setup.time.start);
  // The census holds at later times only if the bodies stay where they are.
  if (unsteady && std::ranges::none_of(setup.bodies, &Body::moves)) {
    require_way_out(setup, census, sample_times(setup.time, 3).back());
  }
}

void survey_sides(Setup const& setup, Census const& census, double t, Survey& result) {
  Vec3 total{};
  double speeds = 0;
  double area = 0;
  for (Side const& side : setup.sides) {
    if (!holds_velocity(side.kind)) continue;
    int const most = setup.dimensions == 2 ? 64 * lattice : 2 * lattice;
    double const patch = 1 / (setup.grid.extent()[side.axis] *
                              static_cast<double>(setup.sample_points(most, side).size()));
    each_opening(setup, census, side, most, t, [&](Index<3> const& /*cell*/, Vec3 const& velocity) {
      if (side.kind == SideKind::wall) {
        result.wall_speed = max(result.wall_speed, norm(velocity));
        return;
      }
      total = total + patch * velocity;
      speeds += patch * norm(velocity);
      area += patch;
    });
  }
  if (speeds <= result.inflow_speed * area) return;
  result.inflow = 1 / area * total;
  result.inflow_speed = speeds / area;
}

template <int D>
double field_values(Setup const& setup) {
  auto const span = [](Scale<D> const& scale) {
    return static_cast<double>(Layout<D>(scale.grid.cells()).span);
  };
  // Two velocities, two pressures and the solver's four arrays; then each coarse level.
  Scale<D> scale(resized<D>(setup.grid));
  double values = span(scale) * (2 * D + 6 + (setup.acceleration.uses_place() ? D : 0));
  while (scale.grid.cells().size() > 1) {
    scale = scale.coarser();
    values += span(scale) * (3 + D);
  }
  return values;
}

}  // namespace

Survey survey(Setup const& setup) {
  double const start = setup.time.start;
  for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
    for (double const t : sample_times(setup.time, 16)) {
      finite(setup, fmt::format("body.{}.position", n), setup.bodies[n].position, {}, t);
      finite(setup, fmt::format("body.{}.rotation", n), setup.bodies[n].rotation, {}, t);
    }
  }
  Census census(setup.grid, setup.dimensions, setup.bodies, start);
  Survey result{.bodies = census.sizes(), .band_tiles = census.band_tiles()};
  bool const unsteady =
      std::ranges::any_of(setup.sides, [](Side const& side) { return side.velocity.uses(Op::t); });
  for (double const t : sample_times(setup.time, unsteady ? 64 : 2)) {
    survey_sides(setup, census, t, result);
  }
  for (Vec3 const& x : setup.sample_points(lattice)) {
    finite(setup, "fluid.acceleration", setup.acceleration, x, start);
    if (!census.is_fluid(cell_at(setup.grid, x))) continue;
    Vec3 const velocity = finite(setup, "initial.velocity", setup.initial_velocity, x, start);
    result.initial_speed = max(result.initial_speed, norm(velocity));
  }
  for (std::size_t n = 0; n < setup.bodies.size(); ++n) {
    if (!setup.bodies[n].moves()) continue;
    for (double const t : sample_times(setup.time, 1024)) {
      Pose const pose = setup.bodies[n].pose(t);
      result.body_speed = std::max(
          {result.body_speed, norm(pose.velocity), norm(pose.spin) * result.bodies[n].reach});
    }
  }
  check_continuity(setup, census);
  return result;
}

double memory_needed(Setup const& setup, std::int64_t band_tiles) {
  double const bytes = setup.double_precision ? 8 : 4;
  double const cells = product<3>([&](auto j) { return 1.0 * setup.grid.size[j]; });
  // Beyond this the exact count would overflow.
  if (cells > 1e15) return cells * bytes * (2 * setup.dimensions + 7);
  bool const flat = setup.dimensions == 2;
  double const band_faces =
      static_cast<double>(band_tiles) * setup.dimensions * (flat ? tile_cells<2> : tile_cells<3>);
  // Output passes through a buffer of a layer of cells or more, in double.
  double const output = 27 * min(cells, cells / setup.grid.size[setup.dimensions - 1] + 8192);
  return bytes * ((flat ? field_values<2>(setup) : field_values<3>(setup)) + 9 * band_faces) +
         output;
}

}  // namespace nuphar::detail
