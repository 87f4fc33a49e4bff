// The heat equation on a unit square with cold edges, against its exact solution.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;
constexpr int D = 2;  // Make it 3, and nothing else changes.

double error_on(int n) {
  Grid<D> const grid{.size = filled<D>(n), .spacing = 1.0 / n};
  Field<double, D> const heat("heat", grid);
  Field<double, D> const next("next", grid);
  auto const hump = KOKKOS_LAMBDA(Index<D> I) {
    return product<D>([&](auto j) { return sin(pi * grid.centre(I)[j]); });
  };
  assign("start", grid.cells(), heat, hump);

  double const end = 0.05;
  int const steps = n * n / 2;
  double const rate = end / steps / square(grid.spacing);
  Snapshots snapshots("out/heat/" + std::to_string(n), grid);
  for (int step = 1; step <= steps; ++step) {
    fill_ghosts(grid, heat, all_sides<D>(Condition::dirichlet));
    assign(
        "diffuse", grid.cells(), next,
        KOKKOS_LAMBDA(Index<D> I) { return heat(I) + rate * laplacian(heat, I); });
    swap_values(heat, next);
    if (step % (steps / 8) == 0) snapshots.write(end * step / steps, "temperature", heat);
  }
  double const decay = exp(-D * pi * pi * end);
  return reduce_max(
      "error", grid.cells(), KOKKOS_LAMBDA(Index<D> I) { return abs(heat(I) - decay * hump(I)); });
}

int main() {
  Runtime const runtime;
  double const coarse = error_on(32);
  double const fine = error_on(64);
  std::printf("error = %g\norder = %g\n", fine, std::log2(coarse / fine));
}
