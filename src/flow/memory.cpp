#include "nuphar/flow/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nuphar/exec/device.hpp"
#include "nuphar/grid/layout.hpp"
#include "nuphar/poisson/level_geometry.hpp"

namespace nuphar::detail {
namespace {

/// Returns how many numbers are stored in the fields that cover the whole grid, including their
/// ghost cells and the coarse multigrid levels.
template <int D>
double field_values(Setup const& setup, Patch const& patch, std::int64_t band_tiles) {
  auto const span = [](LevelGeometry<D> const& scale) {
    return static_cast<double>(Layout<D>(scale.grid.cells(), backend_is_gpu()).span);
  };
  // The finest grid holds two velocities, two pressures and the pressure solver's four arrays. Each
  // model adds its own fields, and the last loop adds those of the coarse multigrid levels.
  LevelGeometry<D> scale(resized<D>(patch.grid));
  double values = span(scale) * (2 * D + 6 + (setup.acceleration.uses_place() ? D : 0));
  for (CarriedScalar const& scalar : setup.scalars) {
    values += span(scale) * (scalar.has_own_source ? 4 : (scalar.source.uses_place() ? 3 : 2));
    if (setup.wall_model && !scalar.on_bodies.empty()) values += span(scale);
  }
  // An implicit step has a second multigrid solver, and stores a change and a mobility on each
  // face.
  bool const implicit = setup.diffusion != Diffusion::explicitly;
  if (implicit || std::ranges::any_of(setup.scalars, &CarriedScalar::has_conductors))
    values +=
        span(scale) * ((6 + D) * (1 + 1.0 / (1 << D)) + static_cast<double>(setup.scalars.size()));
  if (implicit) {
    // The mobility lies in tiles, which also cover the periodic ghosts.
    auto const wraps = converted<int>(scale.grid.periodic);
    Region<D> const tiles = tiles_over<D>({-2 * wraps, scale.grid.corners().upper + wraps});
    values += D * (span(scale) * (setup.seeks_steady ? 1 : 2) +
                   static_cast<double>(tiles.size()) * tile_cells<D>);
  }
  if (setup.turbulence) values += span(scale);
  if (setup.has_own_viscosity) values += 2 * span(scale);
  if (setup.statistics_start) {
    double const sums = (D + 1) * (D + 2) / 2.0 + static_cast<double>(setup.scalars.size());
    values += span(scale) * sums * (setup.double_precision ? 1 : 2);
  }
  if (implicit || band_fills_grid(scale.grid.cells().size(), band_tiles * tile_cells<D>))
    values += span(scale) * D;
  // A box has a footprint in place of those levels, with fields for the solver and for the flow.
  if (patch.level > 0)
    return values + span(scale.coarser()) * (2 * D + (setup.scalars.empty() ? 4 : 6));
  bool tabulates = tables_pay() && !implicit && std::ranges::none_of(setup.bodies, &Body::moves);
  while (scale.grid.cells().size() > 1) {
    scale = scale.coarser();
    if (scale.can_be_tabulated() && std::exchange(tabulates, false))
      values += square(static_cast<double>(scale.grid.cells().size()));
    values += span(scale) * (3 + D);
  }
  return values;
}

double bytes_of(Setup const& setup, Patch const& patch, BandSize const& band) {
  double const bytes = setup.double_precision ? 8 : 4;
  double const cells = count_cells({patch});
  // For a grid this large the exact count would overflow, so a rough one is returned.
  if (cells > 1e15) return cells * bytes * (2 * setup.dimensions + 7);
  bool const flat = setup.dimensions == 2;
  bool const deforms = !setup.ports.empty() || std::ranges::any_of(setup.bodies, [](Body const& b) {
    return b.shape->deforms();
  });
  bool const moves = std::ranges::any_of(setup.bodies, &Body::moves);
  bool const shares_records = !moves && !deforms && patch.covered.empty();
  // The band stores so many numbers for each of its faces, and so many more for each of a record's.
  // An eighth is kept to spare.
  double const face_values = 1.125 + (shares_records ? 1.125 / setup.dimensions : 0) +
                             (setup.scalars.empty() ? 0 : 3.5) + (moves ? 4 : 0) +
                             (deforms ? setup.dimensions + 2 : 0);
  double const record_values =
      1.125 * (8 + (shares_records ? 1.0 / setup.dimensions : 0) +
               (moves || deforms || setup.wall_model ? setup.dimensions : 0));
  // Along a periodic axis, the band extends by one more layer of tiles below the low side.
  double const wrapped = product<3>([&](auto j) {
    return patch.grid.periodic[j] ? 1 + 1.0 / divide_up(patch.grid.size[j] + 1, tile_edge) : 1;
  });
  double const band_cells =
      wrapped * static_cast<double>(band.tiles) * (flat ? tile_cells<2> : tile_cells<3>);
  // A cell has a record of its own within some three spacings of a wall. Such layers may overlap.
  double const records =
      band_cells * (shares_records ? tanh(3.2 * band.wall_cells / max(band_cells, 1.0)) : 1);
  return bytes * ((flat ? field_values<2> : field_values<3>)(setup, patch, band.tiles) +
                  setup.dimensions * (face_values * band_cells + record_values * records));
}

}  // namespace

double memory_needed(Setup const& setup, Survey const& survey) {
  // Tracers that may leave the domain do not pile up, so only one release of those is counted. Each
  // has a place, a velocity and an id, in two lists that sorting alternates between.
  double tracers = 0;
  for (Seeding const& seeding : setup.tracers)
    tracers += setup.has_open_side() ? seeding.count : seeding.total(setup.time);
  double bytes = 2.25 * tracers * (8 + (setup.double_precision ? 16 : 12) * setup.dimensions);
  Patches const& patches = survey.refinement.first_patches();
  for (std::size_t n = 0; n < patches.size(); ++n) {
    // While a box moves, it is held twice.
    int const copies = n > 0 && survey.refinement.follows_bodies() ? 2 : 1;
    bytes +=
        copies * bytes_of(setup, patches[n], survey.bands.empty() ? BandSize{} : survey.bands[n]);
  }
  return bytes;
}

std::optional<KeyError> memory_shortage(Setup const& setup, Survey const& survey,
                                        double available) {
  double const needed = memory_needed(setup, survey);
  if (needed <= available) return {};
  std::string key = "domain.cells";
  std::string remedy = fmt::format("Make the cells at least {:.3g} times as wide",
                                   1.05 * std::pow(needed / available, 1.0 / setup.dimensions));
  Patches const& patches = survey.refinement.first_patches();
  if (patches.size() > 1 && bytes_of(setup, patches[0], {}) < available) {
    key = std::ranges::max_element(setup.refines, {}, &Refine::level)->key + ".level";
    remedy = "Lower this level, make the refined boxes smaller";
  }
  if (setup.diffusion == Diffusion::either) remedy += ", set numerics.diffusion = \"explicit\"";
  return KeyError(
      key,
      fmt::format("this grid needs {:.3g} GB of memory, and {:.3g} GB are free. {}{}, or "
                  "run on a larger machine or on more of them.",
                  needed / 1e9, available / 1e9, remedy,
                  setup.double_precision ? ", use single precision" : ""),
      Error::Kind::resources);
}

}  // namespace nuphar::detail
