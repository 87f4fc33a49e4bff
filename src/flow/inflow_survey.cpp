#include "nuphar/flow/inflow_survey.hpp"

#include <fmt/format.h>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// With fewer cells than this to their length, the convection scheme soon damps the eddies.
constexpr double ample_cells = 6;

double finest_spacing_on(Side const& side, Patches const& patches) {
  double spacing = infinity;
  for (Patch const& patch : patches) {
    if (!patch.borders[side.axis][side.high]) spacing = min(spacing, patch.grid.spacing);
  }
  return spacing;
}

std::string too_few_cells(double length, double spacing, char const* consequence) {
  return fmt::format(
      "this is only {:.2g} cells on the inflow, so {}. Use cells of {:.3g} or less there, also by "
      "a [[refine]] box that reaches the inflow, or make the eddies longer.",
      length / spacing, consequence, length / ample_cells);
}

void check_intensity(Setup const& setup, Side const& side, SolidMask const& mask,
                     std::string const& key) {
  Formula const& intensity = side.eddies->intensity;
  double least = infinity;
  for (Vec3 const& x : setup.sample_points(setup.dimensions == 2 ? 4096 : 256, side)) {
    if (intensity.uses_place() && !mask.is_fluid(cell_at(setup.grid, x))) continue;
    double const value = intensity(x);
    least = min(least, value);
    if (value >= 0 && value < infinity) continue;
    throw KeyError(key, fmt::format("this is {:g} at ({:g}), and must be finite and not negative. "
                                    "Guard it with max or if.",
                                    value, fmt::join(x.values, x.values + setup.dimensions, ", ")));
  }
  if (least > 1 && least < infinity)
    throw KeyError(key, "this is a share of the mean speed. For 10%, write 0.1.");
}

}  // namespace

void survey_eddies(Setup const& setup, Patches const& patches, SolidMask const& mask) {
  for (Side const& side : setup.sides) {
    if (!side.eddies) continue;
    std::string const key = "boundary." + side.name() + ".turbulence";
    check_intensity(setup, side, mask, key + ".intensity");
    if (double const h = finest_spacing_on(side, patches); !side.eddies->fit(h)) {
      throw KeyError(key + ".length",
                     too_few_cells(side.eddies->length, h, "the grid cannot carry the eddies"));
    }
  }
}

std::string eddy_warning(Setup const& setup, Patches const& patches, Side const& side) {
  if (!side.eddies) return "";
  double const length = side.eddies->length;
  if (double const h = finest_spacing_on(side, patches); length < 0.999 * ample_cells * h)
    return too_few_cells(length, h, "the eddies will die out early");
  for (int j = 0; j < setup.dimensions; ++j) {
    if (j == side.axis || setup.grid.extent()[j] > 2.5 * length) continue;
    return fmt::format(
        "the inflow is only {:.2g} of these lengths wide along {}, so the eddies will not have the "
        "intensity and the length that you ask for. Make it 3 or more.",
        setup.grid.extent()[j] / length, "xyz"[j]);
  }
  return "";
}

}  // namespace nuphar::detail
