#include "nuphar/flow/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/error.hpp"
#include "nuphar/flow/body_survey.hpp"
#include "nuphar/flow/continuity.hpp"
#include "nuphar/flow/driving.hpp"
#include "nuphar/flow/inflow_survey.hpp"
#include "nuphar/flow/port_survey.hpp"

namespace nuphar::detail {
namespace {

/// Returns |u| + |v| + |w|, which is the speed that limits the time step.
double component_sum(Vec3 const& v) { return abs(v[0]) + abs(v[1]) + abs(v[2]); }

/// Returns f(x, t). Throws a KeyError for `key` if that is not finite.
Vec3 finite(Setup const& setup, std::string const& key, Formula3 const& f, Vec3 const& x,
            double t) {
  for (Formula const& part : f) {
    if (!part.mentions(Op::curve)) continue;
    if (auto const fault = part.beyond_curves(x, t); !fault.empty())
      throw KeyError(key, fault + '.');
  }
  Vec3 const value = f(x, t);
  if (std::isfinite(norm(value))) return value;
  std::string const place =
      fmt::format(" at ({:g})", fmt::join(x.values, x.values + setup.dimensions, ", "));
  throw KeyError(key, fmt::format("this is not finite{}{}. Guard divisions, roots and logarithms "
                                  "with if, max or abs.",
                                  f.uses_place() ? place : "",
                                  f.uses(Op::t) ? fmt::format(" when t = {:g}", t) : ""));
}

/// Calls visit(most, t) at times all through the run, where `most` is the number of points to
/// sample along each axis. It asks for many points at a few times, to find a narrow jet, and for a
/// few points at many times, to find a short pulse.
void each_sampling(Setup const& setup, Formula3 const& f, int axes, auto const& visit) {
  int const many = f.uses_place() ? std::array{2048, 128, 32}[axes - 1] : 1;
  if (!f.uses(Op::t)) return visit(many, setup.time.start);
  for (double const t : setup.time.samples(16)) visit(many, t);
  for (double const t : setup.time.samples(4096)) visit(min(many, 3), t);
}

void survey_sides(Setup const& setup, SolidMask const& mask, Survey& result) {
  Vec3 total{};
  double area = 0;
  for (Side const& side : setup.sides) {
    std::string const key = "boundary." + side.name();
    double peak_time = setup.time.start;
    double peak = 0;
    auto const each_opening = [&](int most, double t, auto const& visit) {
      auto const points = setup.sample_points(most, side);
      double const patch =
          1 / (setup.grid.extent()[side.axis] * static_cast<double>(points.size()));
      for (Vec3 const& x : points) {
        bool const open = most == 1 || mask.is_fluid(cell_at(setup.grid, x));
        if (open) visit(finite(setup, key, side.velocity, x, t), patch);
      }
    };
    each_sampling(setup, side.velocity, setup.dimensions - 1, [&](int most, double t) {
      each_opening(most, t, [&](Vec3 const& velocity, double /*patch*/) {
        result.side_speed = max(result.side_speed, component_sum(velocity));
        if (norm(velocity) > peak) peak_time = t;
        peak = max(peak, norm(velocity));
      });
    });
    if (side.kind.is_wall()) result.wall_speed = max(result.wall_speed, peak);
    if (!side.kind.is_inflow()) continue;
    each_opening(setup.dimensions == 2 ? 4096 : 256, peak_time,
                 [&](Vec3 const& velocity, double patch) {
                   total = total + patch * velocity;
                   result.inflow_speed += patch * norm(velocity);
                   area += patch;
                 });
  }
  if (area == 0) return;
  result.inflow = 1 / area * total;
  result.inflow_speed /= area;
  result.inflow_area =
      area * product<3>([&](auto j) { return j < setup.dimensions ? setup.grid.extent()[j] : 1; });
}

/// The range of the pressure at one port or open side.
struct HeldPressure {
  Vec3 place;
  double least = infinity;
  double most = -infinity;
};

/// Adds the acceleration that the pressures of the ports and the open sides give the fluid.
void survey_pressures(Setup const& setup, Survey& result) {
  std::vector<HeldPressure> all;
  auto const add = [&](std::string const& key, Formula const& pressure,
                       std::vector<Vec3> const& points) {
    HeldPressure& held = all.emplace_back(HeldPressure{points[points.size() / 2]});
    Formula3 const f{{pressure}};
    for (double const t : setup.time.samples(pressure.uses(Op::t) ? 512 : 0)) {
      for (Vec3 const& x : points) {
        double const value = finite(setup, key + ".pressure", f, x, t)[0];
        held = {held.place, min(held.least, value), max(held.most, value)};
      }
    }
  };
  for (Side const& side : setup.sides) {
    if (side.kind.open)
      add("boundary." + side.name(), side.pressure.value_or(0), setup.sample_points(3, side));
  }
  for (Port const& port : setup.ports) {
    if (!port.flow_rate)
      add(port.key, port.windkessel ? port.windkessel->initial : port.pressure, {port.at});
  }
  double gradient = 0;
  for (HeldPressure const& a : all) {
    for (HeldPressure const& b : all) {
      if (&a != &b)
        gradient =
            max(gradient, (a.most - b.least) / max(norm(a.place - b.place), setup.grid.spacing));
    }
  }
  result.acceleration += gradient / setup.density;
  result.pressure_datum = setup.pressure_datum();
}

/// Adds the speeds of the ports. The one with the largest flow rate counts as the inflow, unless a
/// side is one. Without any flow rate, the first port gives its area.
void survey_ports(Setup const& setup, Survey& result) {
  double largest = result.inflow_area > 0 ? infinity : -1;
  for (std::size_t n = 0; n < setup.ports.size(); ++n) {
    Port const& port = setup.ports[n];
    PortShape const& shape = result.ports[n];
    Formula3 const rate{{port.flow_rate.value_or(0)}};
    double peak = 0;
    for (double const t : setup.time.samples(rate.uses(Op::t) ? 4096 : 0))
      peak = max(peak, abs(finite(setup, port.key + ".flow_rate", rate, {}, t)[0]));
    double const speed = peak / shape.area;
    double const in_middle = port.plug ? 1 : (setup.dimensions + 1) / 2.0;
    result.side_speed = max(result.side_speed, in_middle * speed * component_sum(shape.normal));
    if (peak <= 1.001 * largest) continue;
    largest = peak;
    result.inflow = speed * shape.normal;
    result.inflow_speed = speed;
    result.inflow_area = shape.area;
  }
}

void require_finite_scalars(Setup const& setup) {
  for (std::size_t n = 0; n < setup.scalars.size(); ++n) {
    CarriedScalar const& scalar = setup.scalars[n];
    auto const require = [&](std::string const& key, Formula const& formula,
                             std::vector<Vec3> const& points) {
      if (formula.is_constant()) return;
      Formula3 const f{{formula}};
      for (double const t :
           formula.uses(Op::t) ? setup.time.samples(4) : std::vector{setup.time.start}) {
        for (Vec3 const& x : points) finite(setup, fmt::format("scalar.{}.{}", n, key), f, x, t);
      }
    };
    require("initial", scalar.initial, setup.sample_points(32));
    require("source", scalar.source, setup.sample_points(32));
    for (auto const& [side, value] : scalar.on_sides)
      require("boundary", value, setup.sample_points(64, setup.sides[side]));
    for (auto const& [body, value] : scalar.on_bodies)
      require("bodies", value, {setup.bodies[body].pose(setup.time.start).position});
    for (auto const& [side, flux] : scalar.heated_sides)
      require("boundary", flux, setup.sample_points(64, setup.sides[side]));
    for (auto const& [body, heating] : scalar.heated_bodies)
      require("bodies", heating.rate, {setup.bodies[body].pose(setup.time.start).position});
  }
  for (Port const& port : setup.ports) {
    for (auto const& entry : port.scalars) {
      for (double const t : setup.time.samples(16))
        finite(setup, port.key + ".scalars", {{entry.second}}, port.at, t);
    }
  }
}

}  // namespace

Refinement plan_refinement(Setup const& setup) {
  for (Body const& body : setup.bodies) {
    for (double const t : setup.time.samples(16)) {
      finite(setup, body.key + ".position", body.position, {}, t);
      finite(setup, body.key + ".rotation", body.rotation, {}, t);
      if (body.velocity) finite(setup, body.key + ".velocity", *body.velocity, {}, t);
      if (body.spin) finite(setup, body.key + ".angular_velocity", *body.spin, {}, t);
    }
  }
  return Refinement(setup);
}

double Survey::fluid_share(Setup const& setup) const {
  double solid = 0;
  for (BodySize const& body : bodies) solid += body.volume;
  auto const cells = static_cast<double>(setup.grid.cells().size());
  return 1 - solid / (cells * pow(setup.grid.spacing, setup.dimensions));
}

Survey survey(Setup const& setup, Refinement const& refinement) {
  double const start = setup.time.start;
  Patches const& patches = refinement.first_patches();
  SolidMask const mask(setup.grid, patches[0], setup.bodies, start);
  auto const [sizes, bands] = measure_bodies(patches, mask, setup.bodies, start);
  Survey result{.refinement = refinement, .bodies = sizes, .bands = bands};
  survey_sides(setup, mask, result);
  result.ports = fit_ports(setup, patches, mask);
  survey_ports(setup, result);
  survey_eddies(setup, patches, mask);
  std::string const key = "fluid.acceleration";
  each_sampling(setup, setup.acceleration, setup.dimensions, [&](int most, double t) {
    for (Vec3 const& x : setup.sample_points(min(most, 128))) {
      if (most > 1 && !mask.is_fluid(cell_at(setup.grid, x))) continue;
      result.acceleration =
          max(result.acceleration, component_sum(finite(setup, key, setup.acceleration, x, t)));
    }
  });
  survey_pressures(setup, result);
  for (Vec3 const& x : setup.sample_points(32)) {
    if (!mask.is_fluid(cell_at(setup.grid, x))) continue;
    Vec3 const velocity = finite(setup, "initial.velocity", setup.initial_velocity, x, start);
    result.initial_flow_speed = max(result.initial_flow_speed, norm(velocity));
  }
  result.initial_speed = max(result.initial_flow_speed, setup.noise);
  survey_bodies(setup, mask, result);
  require_finite_scalars(setup);
  check_continuity(setup, patches, mask, result.ports);
  // A harmonic drive gets 64 steps in a period.
  if (setup.bar_to_implicit_diffusion().empty())
    result.longest_step = setup.time.cfl / (16 * swings_of_driving(setup));
  return result;
}

}  // namespace nuphar::detail
