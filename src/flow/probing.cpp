#include "nuphar/flow/probing.hpp"

#include <algorithm>

namespace nuphar::detail {

Probing::Probing(Setup const& setup, AnyFlow& flow, std::vector<Vec3> const& points)
    : setup_(setup), flow_(flow) {
  for (Vec3 const& x : points) add_site(x);
}

void Probing::add_site(Vec3 const& x) {
  Patches const& patches = flow_.patches();
  HostScene const scene = flow_.bodies().arrangement().scene(patches[finest_at(patches, x)].level);
  double const h = scene.grid.spacing;
  Vec3 const depths = sample_depths();
  Wall const wall = scene.nearest(x, depths[0] * h);
  Site& site = sites_.emplace_back(Site{places_.size()});
  // The point is sampled directly if it is far from walls or deep in a solid.
  if (wall.piece < 0 || !(wall.distance > -h / 2)) return places_.push_back(x);
  site.body = scene.pieces[wall.piece].body;
  site.arm = wall.arm;
  Pose const& pose = flow_.bodies().poses()[site.body];
  site.wall = {.distance = wall.distance / h,
               .normal = wall.normal,
               .wall_velocity = pose.velocity_at(wall.arm - wall.distance * wall.normal) +
                                scene.deformation_velocity(wall),
               .spin = pose.spin,
               .spacing = h,
               .roughness = setup_.bodies[site.body].roughness};
  auto const places = vec<3>([&](auto k) {
    return setup_.grid.middle() + scene.wrapped(x + site.wall.offset(k) - setup_.grid.middle());
  });
  // It is also if the places along the normal are outside the domain, or close to another wall.
  site.near = std::ranges::all_of(places.values, [&](Vec3 const& place) {
    return !is_beyond_a_side(setup_.grid, place) && scene.nearest(place, h).piece < 0;
  });
  if (!site.near) return places_.push_back(x);
  places_.insert(places_.end(), places.values, places.values + 3);
}

std::vector<WallReading> Probing::readings() const {
  auto const read = flow_.sample(places_);
  auto const added = setup_.has_own_viscosity
                         ? flow_.interpolate(Quantity::own_viscosity, 0, places_)
                         : std::vector<double>(places_.size());
  std::vector<WallReading> result;
  result.reserve(sites_.size());
  for (Site const& site : sites_) {
    Reading const* const own = &read[site.first];
    WallFluid const fluid{setup_.density, setup_.viscosity + added[site.first], setup_.wall_model};
    result.push_back(site.near ? site.wall.read({own[0], own[1], own[2]}, fluid)
                               : WallReading{*own});
  }
  return result;
}

std::vector<Gauge> Probing::gauges() const {
  std::vector<Gauge> result(sites_.size());
  for (std::size_t n = 0; n < sites_.size(); ++n) {
    Site const& site = sites_[n];
    if (site.body < 0 || setup_.bodies[site.body].shape->deforms()) continue;
    Pose const& pose = flow_.bodies().poses()[site.body];
    result[n] = {site.body, pose.to_body(site.arm), site.near, site.wall};
    result[n].site.normal = pose.to_body(site.wall.normal);
  }
  return result;
}

std::vector<double> Probing::values(Item item, int component) const {
  auto const read = flow_.interpolate(item, component, places_);
  std::vector<double> result;
  for (Site const& site : sites_) {
    double const* const own = &read[site.first];
    result.push_back(site.near ? dot(site.wall.weights(), Vec3{own[0], own[1], own[2]}) : *own);
  }
  return result;
}

}  // namespace nuphar::detail
