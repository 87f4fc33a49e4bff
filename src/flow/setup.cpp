#include "nuphar/flow/setup.hpp"

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

std::vector<Vec3> spread(Grid<3> const& grid, int most) {
  Region<3> const picks{{}, vec<3>([&](auto j) { return min(grid.size[j], most); })};
  std::vector<Vec3> points;
  for (std::int64_t n = 0; n < picks.size(); ++n) {
    Index<3> const pick = picks.cell(n);
    points.push_back(grid.centre(vec<3>([&](auto j) {
      return static_cast<int>((pick[j] + 0.5) / picks.upper[j] * grid.size[j]);
    })));
  }
  return points;
}

}  // namespace

std::vector<double> Timing::samples(int count) const {
  std::vector<double> times{start};
  for (int k = 0; k < count; ++k) {
    double const share = (k + std::fmod((k + 1) * 0.6180339887498949, 1.0)) / count;
    times.push_back(std::lerp(start, end, share));
  }
  times.push_back(end);
  return times;
}

int Setup::scalar_number(std::string const& name) const {
  auto const found = std::ranges::find(scalars, name, &CarriedScalar::name);
  if (found != scalars.end()) return static_cast<int>(found - scalars.begin());
  throw Error(Error::Kind::bad_input,
              "there is no scalar '" + name + "'. Add a [[scalar]] with that name to the case.");
}

Surroundings Setup::surroundings() const {
  Surroundings around{density, gravity};
  for (Side const& side : sides) {
    around.shut[side.axis][side.high] = !side.kind.periodic && !side.kind.open;
  }
  return around;
}

double Setup::pressure_datum() const {
  double datum = 0;
  for (Side const& side : sides) {
    if (side.kind.open && !side.pressure) return 0;
    if (side.pressure) datum = side.pressure->frozen()(sample_points(1, side)[0], time.start);
  }
  return datum;
}

double Setup::viscosity_at(double strain_rate) const {
  if (!viscosity_law) return viscosity;
  FluidState state{strain_rate};
  for (int n = 1; n < std::ssize(state.values) && n <= std::ssize(scalars); ++n)
    state[n] = scalars[n - 1].initial(grid.middle(), time.start);
  return viscosity_law->program()(grid.middle(), time.start, &state);
}

std::string Setup::bar_to_implicit_diffusion() const {
  if (viscosity == 0) return "the fluid has no viscosity";
  if (wall_model) return "the wall model needs explicit steps";
  if (std::ranges::any_of(bodies, [](Body const& body) { return body.dynamics.has_value(); }))
    return "free bodies need explicit steps";
  return "";
}

std::vector<Vec3> Setup::sample_points(int most) const { return spread(grid, most); }

std::vector<Vec3> Setup::sample_points(int most, Side const& side) const {
  Grid<3> layer = grid;
  layer.origin[side.axis] += side.high * grid.extent()[side.axis] - grid.spacing / 2;
  layer.size[side.axis] = 1;
  auto points = spread(layer, most);
  for (Vec3& x : points) x[side.axis] = side.place(grid);
  return points;
}

}  // namespace nuphar::detail
