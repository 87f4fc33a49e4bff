// The wave equation in a periodic square, as a job that can be stopped and resumed on any ranks.
// Usage: waves [--out DIR] [--resume | --overwrite] [--walltime HH:MM:SS]
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;

int main(int argc, char** argv) try {
  Runtime const runtime;
  Job job(argc, argv);
  constexpr int n = 96;
  constexpr int steps = 400;
  Grid<2> const grid{.size = {n, n}, .spacing = 1.0 / n, .periodic = {true, true}};
  double const dt = grid.spacing / 2;
  auto const exact = KOKKOS_LAMBDA(Index<2> I, double t) {
    return sin(2 * pi * (grid.centre(I)[0] + grid.centre(I)[1] - sqrt(2.0) * t));
  };
  Field<double, 2> height("height", grid);
  Field<double, 2> before("before", grid);
  assign(
      "start", grid.cells(), height, KOKKOS_LAMBDA(Index<2> I) { return exact(I, 0); });
  assign(
      "start", grid.cells(), before, KOKKOS_LAMBDA(Index<2> I) { return exact(I, -dt); });
  Snapshots snapshots(job.folder() / "height", grid);
  int step = 0;

  job.keep("height", height);
  job.keep("before", before);
  job.keep("snapshots", snapshots);
  job.keep("step", step);
  while (step < steps) {
    exchange_ghosts(grid, height);
    assign(
        "leapfrog", grid.cells(), before,
        KOKKOS_LAMBDA(Index<2> I) { return 2 * height(I) - before(I) + laplacian(height, I) / 4; });
    swap_values(height, before);
    if (++step % 100 == 0) {
      snapshots.write(step * dt, "height", height);
      job.save();
    }
    if (job.must_stop()) return stopped_early;
  }
  double const error = reduce_max(
      "error", grid.cells(),
      KOKKOS_LAMBDA(Index<2> I) { return abs(height(I) - exact(I, steps * dt)); });
  if (Runtime::rank() == 0) std::printf("error = %.17g\n", error);
} catch (Error const& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return static_cast<int>(error.kind());
}
