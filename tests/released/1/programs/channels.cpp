// Five features for each pixel of a picture. Vec and Mat live in registers, so building them in a
// kernel allocates nothing.
#include <cstdio>
#include <nuphar/nuphar.hpp>

using namespace nuphar;
using Features = Vec<float, 5>;

int main() {
  Runtime const runtime;
  Grid<2> const picture{{1920, 1080}};
  Field<float, 2> const red("red", picture);
  Field<float, 2> const green("green", picture);
  Field<float, 2> const blue("blue", picture);
  for_each(
      "paint", picture.cells(), KOKKOS_LAMBDA(Index<2> I) {
        red(I) = float(I[0] % 256);
        green(I) = float(I[1] % 8);
        blue(I) = red(I) + 2 * green(I) + 3;
      });

  Field<Features, 2> const features("features", picture);
  assign(
      "features", picture.cells(), features, KOKKOS_LAMBDA(Index<2> I) {
        return Features{red(I), green(I), blue(I), float(I[0]), float(I[1])};
      });
  auto const mean = reduce("mean", picture.cells(), features) / picture.cells().size();
  for (int k = 0; k < 5; ++k) std::printf("mean_%d = %g\n", k, mean[k]);

  // Matrices: mix each pixel's colours in a way of its own, and undo that.
  auto const round_trip = KOKKOS_LAMBDA(Index<2> I) {
    Features const f = features(I);
    Vec<float, 3> const colour{f[0], f[1], f[2]};
    auto const mix =
        mat<3>([&](int i, int j) { return j == (i + 1) % 3 ? 9 + f[1] : float(i - j); });
    return norm(solve(mix, multiply(mix, colour)) - colour) / norm(colour);
  };
  std::printf("unmixing_error = %g\n", reduce_max("unmix", picture.cells(), round_trip));
}
