// Dust that sets a fluid in motion through its drag. The two start with a common stream along y,
// and the dust also with the speed 1 + sin(y) along x. Each of those modes has an exact solution.
#include <cstdio>
#include <nuphar/simulation.hpp>

using namespace nuphar;
using Point = Vec<double, 2>;
constexpr double rate = 2;       // A grain takes up the fluid's velocity at this rate.
constexpr double loading = 0.8;  // This is the dust's mass over the fluid's.

constexpr char const* box = R"toml(
domain = { min = [0, 0], max = ["2 * pi", "2 * pi"] }
fluid.viscosity = 0.05
boundary = { x = "periodic", y = "periodic" }
initial.velocity = [0, 1]
time.end = 1
numerics.convection = "central"
)toml";

/// `drag` is the acceleration at a step's start, and `push` is its mean over the step.
struct Grain {
  Point x, v, drag, push;
};

/// Gives the dust's amplitude at the time 1, in the mode with the wavenumber k.
double amplitude(double k) {
  double const a = loading * rate + 0.05 * k * k;
  double const root = sqrt(square(a - rate) / 4 + loading * rate * rate);
  return exp(-(a + rate) / 2) * (cosh(root) + (a - rate) / (2 * root) * sinh(root));
}

/// Gives the error in the dust's velocity at the end, and the change in the total momentum.
Point errors_on(int n) {
  std::string const count = std::to_string(n);
  Case const from = Case::parse(box, {"domain.spacing=2*pi/" + count, "time.step=1/" + count});
  Grid<2> const grid = from.grid<2>();
  FaceField<double, 2> const force("force", grid);
  auto const source = KOKKOS_LAMBDA(FlowView<double, 2> const&, Index<2> I, int j) {
    return force(I, j);
  };
  Simulation<double, 2> flow(from, with_source(source));
  Particles<Grain, 2> dust("dust", grid);
  auto const at = KOKKOS_LAMBDA(int k) { return grid.centre(grid.cells().cell(k)); };
  auto const grain = KOKKOS_LAMBDA(int k) { return Grain{at(k), {1 + sin(at(k)[1]), 1}}; };
  dust.add(grid.cells().size(), grain);
  double const dt = 1.0 / n;
  auto const u = flow.view().u;
  while (!flow.finished()) {
    double const lead = flow.steps() == 0 ? 0 : 0.5;
    dust.update(
        "drag", KOKKOS_LAMBDA(Grain & p) {
          Point const drag = rate * (interpolate(grid, u, p.x) - p.v);
          p = {p.x + dt / 2 * p.v, p.v, drag, drag + lead * (drag - p.drag)};
          p.v += dt * p.push;
        });
    force.fill(0);
    deposit(
        dust, force,
        KOKKOS_LAMBDA(Grain const& p) { return -loading * square(grid.spacing) * p.push; });
    flow.step();
    dust.update(
        "drift", KOKKOS_LAMBDA(Grain & p) { p.x += dt / 2 * p.v; });
  }
  Point const mode{amplitude(0), amplitude(1)};
  auto const error = KOKKOS_LAMBDA(Grain const& p) {
    return Point{square(p.v[0] - mode[0] - mode[1] * sin(p.x[1] - 1)), loading * (p.v[0] - 1)};
  };
  Point const sums = dust.reduce("sums", error);
  auto const along_x = KOKKOS_LAMBDA(Index<2> I) { return u(I, 0); };
  return Point{sqrt(sums[0]), abs(reduce("momentum", grid.cells(), along_x) + sums[1]) / n} / n;
}

int main() {
  Runtime const runtime;
  Point const fine = errors_on(64);
  double const order = std::log2(errors_on(32)[0] / fine[0]);
  if (Runtime::rank() != 0) return 0;
  std::printf("error = %.9g\norder = %.9g\nmomentum_change = %g\n", fine[0], order, fine[1]);
}
