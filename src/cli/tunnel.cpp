#include "cli/tunnel.hpp"

#include <fmt/format.h>

#include "nuphar/core/error.hpp"
#include "nuphar/flow/refinement.hpp"

namespace nuphar::detail {
namespace {

// These are the distances from the body, in girths, to the tunnel's ends and sides.
constexpr double to_inlet = 6;
constexpr double to_outlet = 12;
constexpr double to_sides = 5;

// These are the distances to the borders of the finest box. A short body needs the wider margin,
// since its shear layers swing far out. Each coarser box reaches about twice as far.
constexpr double slender_margin = 0.15;
constexpr double bluff_margin = 0.4;
constexpr double finest_wake = 1.25;

/// The finest box also leaves at least so many of its cells around the body.
constexpr double margin_cells = 6;

/// The spacing is sought between so many cells to a girth.
constexpr double coarsest_resolution = 4;
constexpr double finest_resolution = 4096;

/// Each level costs time beyond that of its cells, so it must make the finest ones finer by this
/// factor.
constexpr double gain_of_a_level = 1.04;

/// Gives the place value of a number's third digit.
double third_digit(double x) { return pow(10.0, floor(std::log10(x)) - 2); }

double rounded_to(double x, double unit) { return unit * std::round(x / unit); }

Grid<3> tunnel_grid(Silhouette const& body, bool ground, double spacing, double unit) {
  double const girth = girth_of(body);
  // The ground acts as a mirror, which doubles the body's frontal area.
  Box room = body.box.grown(to_sides * girth * (ground ? std::sqrt(2.0) : 1));
  room.low[0] = body.box.low[0] - to_inlet * girth;
  room.high[0] = body.box.high[0] + to_outlet * girth;
  if (ground) room.low[2] = 0;
  Grid<3> grid{.spacing = spacing};
  for (int j = 0; j < 3; ++j) {
    // Even counts suit multigrid.
    grid.size[j] = 2 * static_cast<int>(min(std::ceil(room.extent()[j] / spacing / 2), 1e6));
    grid.origin[j] = rounded_to(room.middle()[j], unit) - spacing * grid.size[j] / 2;
  }
  if (ground) grid.origin[2] = 0;
  return grid;
}

/// Lays out a tunnel with so many levels of boxes. Its numbers are rounded for people to read.
Tunnel lay_out(Silhouette const& body, bool ground, int levels, double spacing) {
  double const girth = girth_of(body);
  double const unit = third_digit(spacing);
  double const h = rounded_to(spacing, unit);
  Setup setup;
  setup.grid = tunnel_grid(body, ground, h * (1 << levels), unit);
  Box const domain{setup.grid.origin, setup.grid.corner(setup.grid.size)};
  double const finest_margin =
      clamp(bluff_margin * girth / body.box.extent()[0], slender_margin, bluff_margin);
  for (int level = levels; level > 0; --level) {
    int const reach = 1 << (levels - level);
    double const margin =
        max(girth * (finest_margin + 2 * slender_margin * (reach - 1)), margin_cells * h * reach);
    Box box = body.box.grown(margin);
    box.high[0] = body.box.high[0] + max(finest_wake * girth * reach, margin);
    // A border in the narrow gap under a body would disturb the flow there.
    if (ground && box.low[2] < girth / 2) box.low[2] = 0;
    for (int j = 0; j < 3; ++j) {
      box.low[j] = rounded_to(box.low[j], 100 * unit);
      box.high[j] = rounded_to(box.high[j], 100 * unit);
    }
    setup.refines.push_back({.level = level, .box = box.overlap(domain)});
  }
  return {setup.grid, setup.refines, h, count_cells(Refinement(setup).first_patches())};
}

}  // namespace

double girth_of(Silhouette const& body) {
  return max(std::sqrt(body.area), std::ranges::max(body.box.extent().values) / 20);
}

Tunnel plan_tunnel(Silhouette const& body, bool ground, double most_cells) {
  double const girth = girth_of(body);
  std::optional<Tunnel> best;
  double fewest = infinity;
  for (int levels = 0; levels <= most_levels; ++levels) {
    // The count does not grow steadily, since boxes are rounded to cells, so all spacings are
    // tried.
    std::optional<Tunnel> finest;
    for (int n = 0; coarsest_resolution * pow(1.005, n) < finest_resolution; ++n) {
      Tunnel const tunnel =
          lay_out(body, ground, levels, girth / (coarsest_resolution * pow(1.005, n)));
      fewest = min(fewest, tunnel.cells);
      if (tunnel.cells <= most_cells) finest = tunnel;
      if (tunnel.cells > 2 * most_cells) break;
    }
    if (finest && (!best || gain_of_a_level * finest->finest_spacing < best->finest_spacing))
      best = finest;
  }
  if (best) return *best;
  throw Error(
      Error::Kind::bad_input,
      fmt::format("--cells: {:.0f} cells are too few for a tunnel around this body. Give at "
                  "least {:.0f}.",
                  most_cells, fewest));
}

}  // namespace nuphar::detail
