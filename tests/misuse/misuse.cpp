// Mistakes in kernels that must not compile. With no macro defined, this file has none.
#include <algorithm>
#include <nuphar/nuphar.hpp>

using namespace nuphar;

inline double host_helper(double x) { return 2 * x; }

struct HostFunctor {
  double operator()(int j) const { return host_helper(j); }
};

struct Model {
  double gain = 2;

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): one mistake names a member
  void apply(Grid<3> const& grid, Field<double, 3> const& p) const {
    [[maybe_unused]] Vec<float, 1100> const large{};
    [[maybe_unused]] std::vector<double> const list(3);
    for_each(
        "misuse", grid.cells(), KOKKOS_LAMBDA(Index<3> I) {
#if defined(HOST_HELPER)
          p(I) = host_helper(p(I));
#elif defined(HOST_HELPER_IN_SUM)
          p(I) = sum<3>([&](auto j) { return host_helper(I[j]); });
#elif defined(HOST_FUNCTOR)
          p(I) = sum<3>(HostFunctor{});
#elif defined(STD_MAX)
          p(I) = std::max(p(I), 0.0);
#elif defined(VECTOR_MADE)
          std::vector<double> values(I[0] + 1);
          p(I) = values[0];
#elif defined(VECTOR_CAPTURED)
          p(I) = list[I[0]];
#elif defined(FIELD_MADE)
          Field<double, 3> const q("q", grid);
          p(I) = q(I);
#elif defined(MEMBER)
          p(I) *= gain;
#elif defined(FLAT_INDEX)
          p(Index<2>{I[0], I[1]}) = 0;
#elif defined(LARGE_CAPTURE)
          p(I) = large[I[0]];
#else
          p(I) = sum<3>([&](auto j) { return I[j]; });
#endif
        });
  }

  /// The same closures work on the host, with host helpers.
  double total() const {
    return sum<3>([&](auto j) { return gain * host_helper(j); });
  }
};

double use(Model const& model, Grid<3> const& grid, Field<double, 3> const& p) {
  [[maybe_unused]] FaceField<double, 3> const u("u", grid);
#if defined(TWO_INTS)
  for_each(
      "misuse", Grid<2>{{4, 4}}.cells(), KOKKOS_LAMBDA(int i, int j) {
        p({i, j, 0}) = 1;
      });
#elif defined(FACES_AS_FORMULA)
  assign("misuse", grid.cells(), u, u);
#elif defined(FACES_IN_SNAPSHOT)
  Snapshots("misuse", grid).write(0, "u", u);
#elif defined(NUMBER_FOR_FACES)
  assign("misuse", grid.cells(), u, p);
#elif defined(EDGES_AS_FACES)
  EdgeField<double, 3> const e("e", grid);
  assign(
      "misuse", grid, p, KOKKOS_LAMBDA(Index<3> I) { return divergence(e, I); });
#elif defined(CENTRES_AS_CORNERS)
  assign("misuse", grid, CornerField<double, 3>("q", grid), p);
#endif
  model.apply(grid, p);
  return model.total();
}
