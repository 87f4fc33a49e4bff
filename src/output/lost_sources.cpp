#include "output/lost_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace nuphar::detail {
namespace {

/// A smaller share than this may be no more than the tail of a source beside a wall.
constexpr double least_share = 0.02;

/// Returns the share of a source's magnitude that lies inside each insulated body.
std::vector<double> lost_shares(Setup const& setup, CarriedScalar const& scalar,
                                HostScene const& scene) {
  auto const times =
      scalar.source.uses(Op::t) ? setup.time.samples(8) : std::vector{setup.time.start};
  std::vector<double> shares(setup.bodies.size());
  double total = 0;
  for (Vec3 const& x : setup.sample_points(setup.dimensions == 2 ? 1024 : 128)) {
    double size = 0;
    for (double const t : times) size += abs(scalar.source(x, t));
    if (!(size > 0 && size < infinity)) continue;
    total += size;
    Wall const wall = scene.nearest(x, 0);
    if (wall.piece < 0) continue;
    int const body = scene.pieces[wall.piece].body;
    if (!scalar.on_bodies.contains(body)) shares[body] += size;
  }
  for (double& share : shares) share = share > 0 ? share / total : 0;
  return shares;
}

}  // namespace

std::vector<std::string> lost_source_warnings(CaseFile const& from) {
  Setup const& setup = from.setup;
  std::vector<std::string> warnings;
  std::optional<Arrangement> bodies;
  for (std::size_t n = 0; n < setup.scalars.size() && !setup.bodies.empty(); ++n) {
    CarriedScalar const& scalar = setup.scalars[n];
    if (!scalar.source.uses_place()) continue;
    if (!bodies) bodies.emplace(setup.grid, setup.dimensions, setup.bodies, setup.time.start);
    auto const shares = lost_shares(setup, scalar, bodies->scene());
    double const lost = std::accumulate(shares.begin(), shares.end(), 0.0);
    if (lost < least_share) continue;
    auto const worst = std::ranges::max_element(shares);
    warnings.push_back(
        from.document.root.closest(fmt::format("scalar.{}.source", n))
            .about(fmt::format(
                "{:.0f}% of this source lies inside the insulated body \"{}\"{}, and is lost, "
                "because a source acts on the fluid alone. Put it in the fluid, or give the body a "
                "fixed value or a power in the scalar's table of bodies.",
                100 * lost, setup.bodies[worst - shares.begin()].name,
                *worst < lost ? " and others" : "")));
  }
  return warnings;
}

}  // namespace nuphar::detail
