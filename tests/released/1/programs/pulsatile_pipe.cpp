// One heartbeat through a narrowed artery: a body from a lambda, and an inflow that the heart model
// drives. Lengths are in cm, and the blood is thickened so that a coarse grid resolves it.
// It takes the flags of `nuphar run`, such as --resume and --walltime.
#include <cstdio>
#include <nuphar/simulation.hpp>

#include "heart_model.hpp"

using namespace nuphar;

constexpr double radius = 1.25;

constexpr char const* artery = R"toml(
title = "A heartbeat through a narrowed artery"
domain = { min = [0, -1.75, -1.75], max = [7, 1.75, 1.75], spacing = 0.175 }
fluid = { viscosity = 2, density = 1.06 }
boundary = { xmin = { type = "inflow", velocity = [0, 0, 0] }, xmax = "outflow" }
time.end = 0.4
output = { every = 0.05, fields = ["velocity", "pressure", "distance"] }
)toml";

/// In ml a second.
double outflow(FlowView<float, 3> const& flow) {
  int const n = flow.grid.size[0];
  return square(flow.grid.spacing) * reduce(
                                         "outflow", flow.grid.cells().along(0, n, n + 1),
                                         KOKKOS_LAMBDA(Index<3> I) { return flow.u(I, 0); });
}

int main(int argc, char** argv) try {
  Runtime const runtime;
  std::vector<double> flows{0};
  double stroke_volume = 0;
  heart::eighth_beat(heart::nominal(), [&](double /*t*/, heart::State const& y) {
    stroke_volume +=
        flows.emplace_back(heart::aortic_flow(heart::nominal(), y)) / heart::steps_per_beat;
  });

  Table const beat(flows);
  auto const inflow = KOKKOS_LAMBDA(Vec<double, 3> /*x*/, double t) {
    double const place = (t - floor(t)) * heart::steps_per_beat;
    int const n = static_cast<int>(place);
    return Vec<double, 3>{
        (beat[n] + (place - n) * (beat[n + 1] - beat[n])) / (pi * radius * radius), 0, 0};
  };
  auto const wall = KOKKOS_LAMBDA(Vec<double, 3> x) {
    return radius * (1 - 0.25 * exp(-square(x[0] - 3))) - hypot(x[1], x[2]);
  };

  Simulation<float, 3> pipe(Case::parse(artery), with_shape("wall", wall),
                            with_boundary("xmin", inflow));
  double delivered = 0;
  double peak_force = 0;
  pipe.keep("delivered", delivered);
  pipe.keep("peak_force", peak_force);
  int const status =
      pipe.run(argc, argv, {.out = "out/pulsatile_pipe", .overwrite = true, .quiet = true}, [&] {
        delivered += pipe.last_step() * outflow(pipe.view());
        peak_force = max(peak_force, pipe.force("wall")[0]);
      });
  if (status != 0 || Runtime::rank() != 0) return status;
  std::printf("stroke_volume = %.3f\ndelivered_volume = %.3f\n", stroke_volume, delivered);
  std::printf("peak_wall_force = %.5g\n", peak_force);
} catch (Error const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return static_cast<int>(error.kind());
}
