#include "output/preview_plane.hpp"

#include <algorithm>

#include "nuphar/core/threads.hpp"

namespace nuphar::detail {
namespace {

/// The solid is sampled in up to this many cells along each axis.
constexpr int most_samples = 96;

/// The share of solid in each of the sampled layers across each axis.
using Profiles = std::array<std::vector<double>, 3>;

int sampled_cell(Grid<3> const& grid, int axis, int sample) {
  return static_cast<int>((sample + 0.5) / min(grid.size[axis], most_samples) * grid.size[axis]);
}

Profiles solid_profiles(HostScene const& scene) {
  Grid<3> const& grid = scene.grid;
  Region<3> const samples{{}, vec<3>([&](auto j) { return min(grid.size[j], most_samples); })};
  std::int64_t const layer = samples.size() / samples.upper[2];
  std::vector<char> solid(samples.size());
  on_host_threads(samples.upper[2], [&](std::int64_t k) {
    for (std::int64_t n = k * layer; n < (k + 1) * layer; ++n) {
      Index<3> const K = samples.cell(n);
      Vec3 const x = grid.centre(vec<3>([&](auto j) { return sampled_cell(grid, j, K[j]); }));
      solid[n] = static_cast<char>(scene.nearest(x, 0).distance < 0);
    }
  });
  Profiles profiles;
  for (int j = 0; j < 3; ++j) {
    profiles[j].resize(samples.upper[j]);
    double const share = 1.0 * samples.upper[j] / static_cast<double>(samples.size());
    for (std::int64_t n = 0; n < samples.size(); ++n) {
      if (solid[n] != 0) profiles[j][samples.cell(n)[j]] += share;
    }
  }
  return profiles;
}

/// Returns whether the solid stands on the lower side of an axis or hovers just above it.
bool is_near_the_floor(std::vector<double> const& profile) {
  auto const has_solid = [](double share) { return share > 0; };
  auto const first = std::ranges::find_if(profile, has_solid);
  auto const last = std::find_if_not(first, profile.end(), has_solid);
  return first != profile.end() && first - profile.begin() < last - first &&
         4 * (first - profile.begin()) < profile.end() - last;
}

int upward_axis(Setup const& setup, Profiles const& profiles) {
  for (int const j : {1, 2}) {
    if (setup.gravity[j] != 0) return j;
  }
  for (int const j : {2, 1}) {
    if (setup.side(j, 0).kind.is_wall() && !setup.side(j, 1).kind.is_wall()) return j;
  }
  Index<3> const& size = setup.grid.size;
  return size[2] > max(size[0], size[1]) || is_near_the_floor(profiles[2]) ? 2 : 1;
}

/// Returns the first and the last layer of the body to cut, or of the fluid in a vessel. It is the
/// one at the layer `wanted` if there is one, and otherwise the largest.
std::pair<int, int> layers_to_cut(std::vector<double> profile, bool vessel, int wanted) {
  if (vessel || std::ranges::max(profile) > 0.9) {
    for (double& share : profile) share = 1 - share;
  }
  // What all layers have in common, such as level ground, is not worth a picture.
  auto const [least, most] = std::ranges::minmax(profile);
  auto const count = static_cast<int>(profile.size());
  if (most - least < 1e-9) return {0, count - 1};
  auto const cuts = [&, level = least + (most - least) / 4](int n) {
    return n >= 0 && n < count && profile[n] > level;
  };
  int first =
      cuts(wanted) ? wanted : static_cast<int>(std::ranges::max_element(profile) - profile.begin());
  int last = first;
  while (cuts(first - 1)) --first;
  while (cuts(last + 1)) ++last;
  return {first, last};
}

}  // namespace

PreviewPlane preview_plane(Setup const& setup, Arrangement const& bodies) {
  Grid<3> const& grid = setup.grid;
  if (setup.dimensions == 2) return {grid.cells(), {0, 1, 2}};
  Profiles const profiles = setup.bodies.empty() ? Profiles{} : solid_profiles(bodies.scene());
  int const up = upward_axis(setup, profiles);
  auto const has_inflow = [&](int j) {
    return setup.side(j, 0).kind.is_inflow() || setup.side(j, 1).kind.is_inflow();
  };
  int const right = has_inflow(3 - up) && !has_inflow(0) ? 3 - up : 0;
  int const j = 3 - up - right;
  int sum = grid.size[j] - 1;  // The sum of the indices of the first and the last layer.
  if (!setup.bodies.empty()) {
    double const place = (bodies.first_piece(0).position[j] - grid.origin[j]) / grid.extent()[j];
    auto const [first, last] = layers_to_cut(
        profiles[j], std::ranges::any_of(setup.bodies, &Body::invert),
        static_cast<int>(floor(clamp(place, -1.0, 2.0) * static_cast<double>(profiles[j].size()))));
    sum = sampled_cell(grid, j, first) + sampled_cell(grid, j, last);
  }
  return {grid.cells().along(j, sum / 2, (sum + 1) / 2 + 1), {right, up, j}};
}

}  // namespace nuphar::detail
