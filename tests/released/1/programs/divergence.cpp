// A sum over dimensions, written once as a closure, runs as fast as one written out by hand.
// Usage: divergence [cells along an edge in 3D]
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;

/// The least of some runs, in seconds.
double time_of(auto const& work) {
  double best = HUGE_VAL;
  for (int run = 0; run < 10; ++run) {
    Kokkos::fence();
    Kokkos::Timer const timer;
    work();
    Kokkos::fence();
    best = min(best, timer.seconds());
  }
  return best;
}

template <int D>
void by_closure(Grid<D> const& grid, FaceField<float, D> const& u, Field<float, D> const& div) {
  for_each(
      "divergence", grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        div(I) = sum<D>([&](auto j) { return u(I + delta(j), j) - u(I, j); });
      });
}

void by_hand(Grid<3> const& grid, FaceField<float, 3> const& u, Field<float, 3> const& div) {
  for_each(
      "by hand", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
        div(I) = (u({I[0] + 1, I[1], I[2]}, 0) - u(I, 0)) +
                 (u({I[0], I[1] + 1, I[2]}, 1) - u(I, 1)) +
                 (u({I[0], I[1], I[2] + 1}, 2) - u(I, 2));
      });
}

template <int D>
void show(int n) {
  Grid<D> const grid{filled<D>(n)};
  FaceField<float, D> const u("u", grid);
  Field<float, D> const div("div", grid);
  // With u = (x, 2y, 3z), the divergence is 3 in 2D and 6 in 3D.
  assign(
      "u", grid.corners(), u,
      KOKKOS_LAMBDA(Index<D> I) { return vec<D>([&](auto j) { return (j + 1) * I[j]; }); });
  double const seconds = time_of([&] { by_closure(grid, u, div); });
  auto const error = KOKKOS_LAMBDA(Index<D> I) {
    return abs(div(I) - sum<D>([&](auto j) { return float(j + 1); }));
  };
  std::printf("error_%dd = %g\n", D, reduce_max("error", grid.cells(), error));

  // Products, least and largest values are written the same way.
  auto const spread = KOKKOS_LAMBDA(Index<D> I) {
    auto const stretch = [&](auto j) { return u(I + delta(j), j) - u(I, j); };
    return Vec<float, 3>{product<D>(stretch), min<D>(stretch), max<D>(stretch)};
  };
  auto const cells = static_cast<double>(grid.cells().size());
  auto const mean = reduce("spread", grid.cells(), spread) / cells;
  std::printf("product_%dd = %g\nmin_%dd = %g\nmax_%dd = %g\n", D, mean[0], D, mean[1], D, mean[2]);

  if constexpr (D == 3) {
    Kokkos::View<float*> const from("from", 2 * grid.cells().size());
    Kokkos::View<float*> const to("to", from.size());
    Kokkos::deep_copy(from, 0.37F);
    // Both move 16 bytes a cell.
    double const copy = time_of([&] { Kokkos::deep_copy(to, from); });
    std::printf("gb_per_s = %.0f\ncopy_gb_per_s = %.0f\n", 16e-9 * cells / seconds,
                16e-9 * cells / copy);
    std::printf("fraction_of_copy = %.3f\n", copy / seconds);
    std::printf("time_over_hand_unrolled = %.3f\n",
                seconds / time_of([&] { by_hand(grid, u, div); }));
  }
}

int main(int argc, char** argv) {
  Runtime const runtime;
  show<2>(1000);
  show<3>(argc > 1 ? max(std::atoi(argv[1]), 1) : (on_gpu ? 512 : 192));
}
