#include "nuphar/grid/fluxes.hpp"

#include <gtest/gtest.h>

namespace nuphar::detail {
namespace {

/// It reads all that a flux may, each with a weight of its own. Small integers keep it exact.
struct WideFlux {
  template <int D>
  NUPHAR_INLINE auto operator()(auto const& u, Index<D> const& I, int j) const {
    return vec<D>([&](auto i) {
      return u(I, i) * u(I - delta(i), j) + 2 * u(I - 2 * delta(j), i) + 3 * u(I - delta(j), i) +
             5 * u(I + delta(j), i);
    });
  }
};

template <class T, int D>
void expect_the_plain_loop(Index<D> const& size) {
  Grid<D> const grid{size};
  FaceField<T, D> const u("u", grid);
  FaceField<T, D> const out("out", grid);
  assign(
      "start", grid.cells().grown(ghosts), u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto i) {
          return square(dot(I, resized<D>(Index<3>{3, 7, 11})) % 101 + i) % 23;
        });
      });
  out.fill(1);
  auto const formula = KOKKOS_LAMBDA(Index<D> I, Vec<T, D> const& own, Vec<T, D> const& loss) {
    return vec<D>([&](auto i) { return out(I, i) + own[i] - loss[i]; });
  };
  assign_from_fluxes("march", grid, out, u, WideFlux{}, formula);
  double const error = reduce_max(
      "error", grid.cells().grown(ghosts), KOKKOS_LAMBDA(Index<D> I) {
        return max<D>([&](auto i) {
          if (!grid.cells().contains(I)) return abs(out(I, i) - 1);
          auto const flux = [&](Index<D> const& J, int j) { return WideFlux{}(u, J, j)[i]; };
          T const loss = sum<D>([&](auto j) { return flux(I + delta(j), j) - flux(I, j); });
          return abs(out(I, i) - (1 + u(I, i) - loss));
        });
      });
  EXPECT_EQ(error, 0) << size[0] << " cells along x";
}

TEST(Fluxes, MarchingGivesWhatAPlainLoopDoes) {
  for (Index<3> const size :
       {Index<3>{1, 1, 1}, {32, 8, 4}, {33, 17, 35}, {530, 19, 3}, {5, 3, 70}}) {
    expect_the_plain_loop<float>(size);
    expect_the_plain_loop<double>(size);
    expect_the_plain_loop<float>(resized<2>(size));
  }
}

}  // namespace
}  // namespace nuphar::detail
