// A standing wave in a conducting box, by Yee's scheme: E lies on edges, and B on faces.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;

/// Gives the errors in E and in the divergence of B, after the time 1.
Vec<double, 2> errors_on(int n) {
  Grid<3> const grid{.size = filled<3>(n), .spacing = 1.0 / n, .ghosts = 1};
  EdgeField<double, 3> const E("E", grid);
  FaceField<double, 3> const B("B", grid);
  auto const mode = KOKKOS_LAMBDA(Index<3> I, int k) {
    auto const x = grid.point(I, Place::edge(k));
    return (k == 0 ? 2 : -1) *
           product<3>([&](auto j) { return j == k ? cos(pi * x[j]) : sin(pi * x[j]); });
  };
  assign("start", grid, E, mode);
  exchange_ghosts(grid, E);

  int const steps = 2 * n;
  double const courant = 1.0 / steps / grid.spacing;
  for (int step = 0; step < steps; ++step) {
    // B runs half a step ahead of E.
    double const ahead = step == 0 ? courant / 2 : courant;
    assign(
        "Faraday", grid, B,
        KOKKOS_LAMBDA(Index<3> I, int j) { return B(I, j) - ahead * curl_on_face(E, I, j); });
    exchange_ghosts(grid, B);
    assign(
        "Ampere", grid, E,
        KOKKOS_LAMBDA(Index<3> I, int k) { return E(I, k) + courant * curl(B, I, k); });
    // On a conductor, E has no tangential part.
    fill_ghosts(grid, E, all_sides<3>(Condition::neumann), all_sides<3>(Condition::dirichlet));
  }
  double const phase = cos(sqrt(3.0) * pi);
  return reduce_max(
      "errors", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        return Vec<double, 2>{max<3>([&](auto k) { return abs(E(I, k) - phase * mode(I, k)); }),
                              abs(divergence(B, I))};
      });
}

int main() {
  Runtime const runtime;
  auto const coarse = errors_on(16);
  auto const fine = errors_on(32);
  if (Runtime::rank() != 0) return 0;
  std::printf("error = %.9g\norder = %.9g\n", fine[0], std::log2(coarse[0] / fine[0]));
  std::printf("divergence = %g\n", fine[1]);
}
