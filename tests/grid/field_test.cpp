// Fields as Kokkos Views, their ghosts, and the errors for fields that do not fit.
#include <gtest/gtest.h>

#include "nuphar/nuphar.hpp"

namespace nuphar {
namespace {

KOKKOS_INLINE_FUNCTION double code(int i, int j, int k) { return i + 1000 * j + 1e6 * k; }

void expect_shared_memory(Grid<3> const& grid) {
  Field<double, 3> const p("p", grid);
  Kokkos::View<double***, Kokkos::LayoutStride> const view = p.view();
  for (int j = 0; j < 3; ++j) ASSERT_EQ(view.extent_int(j), grid.size[j]);
  Region<3> const cells = p.local_cells();
  Kokkos::parallel_for(
      "write", cells.size(), KOKKOS_LAMBDA(int n) {
        Index<3> const I = cells.cell(n);
        view(I[0], I[1], I[2]) = code(I[0], I[1], I[2]);
      });
  auto const error = KOKKOS_LAMBDA(Index<3> I) {
    return abs(p(I) - (grid.cells().contains(I) ? code(I[0], I[1], I[2]) : 0));
  };
  EXPECT_EQ(reduce_max("error", grid.cells().grown(2), error), 0);
}

TEST(Views, AreTheFieldsOwnMemory) {
  expect_shared_memory({{5, 3, 4}});
  expect_shared_memory({{130, 2, 1}});
}

template <class Layout>
void expect_faces_from_views() {
  Grid<2> const grid{{4, 3}};
  FaceField<float, 2> const u("u", grid);
  Kokkos::View<float**, Layout, Kokkos::HostSpace> const host("host", 4, 4);
  for (int n = 0; n < 16; ++n) host(n % 4, n / 4) = static_cast<float>(1 + n);
  u.copy_from(1, host);
  FaceField<float, 2> const v("v", grid);
  v.copy_from(1, u.view(1));
  auto const error = KOKKOS_LAMBDA(Index<2> I) {
    return abs(v(I, 0)) + abs(v(I, 1) - (grid.has_face(I, 1) ? 1.0 + I[0] + 4 * I[1] : 0));
  };
  EXPECT_EQ(reduce_max("error", grid.cells().grown(2), error), 0);
  EXPECT_THROW(u.copy_from(0, host), Error);
  EXPECT_THROW(u.view(2), Error);
}

TEST(Views, OfAnyLayoutAndMemoryFillAField) {
  expect_faces_from_views<Kokkos::LayoutLeft>();
  expect_faces_from_views<Kokkos::LayoutRight>();
}

TEST(Fields, ThatDoNotFitAreRefused) {
  Grid<2> const grid{.size = {8, 8}, .periodic = {true, false}};
  Field<double, 2> const own("own", grid);
  EXPECT_THROW(exchange_ghosts(grid, own, 3), Error);
  EXPECT_THROW(exchange_ghosts(grid, own, -1), Error);
  EXPECT_THROW(assign("too far", grid.cells().grown(3), own, own), Error);
  Poisson<double, 2> poisson(grid, {});
  for (auto const& other : {Field<double, 2>("small", Grid<2>{{4, 4}}), Field<double, 2>()}) {
    EXPECT_THROW(exchange_ghosts(grid, other), Error);
    EXPECT_THROW(fill_ghosts(grid, other, {}), Error);
    EXPECT_THROW(poisson.solve(other, own), Error);
    EXPECT_THROW(poisson.solve(own, other), Error);
    EXPECT_THROW(assign("to", grid.cells(), other, own), Error);
    EXPECT_THROW(assign("from", grid.cells(), own, other), Error);
    EXPECT_THROW(reduce("sum", grid.cells(), other), Error);
    EXPECT_THROW(to_vector(grid.cells(), other), Error);
    EXPECT_THROW(Snapshots("unwritten", grid).write(0, "p", other), Error);
  }
}

/// Ghosts continue a linear field exactly.
double ghost_error(Grid<2> const& grid) {
  Field<double, 2> const p("p", grid);
  auto const plane = KOKKOS_LAMBDA(Vec<double, 2> x, int /*axis*/, int /*side*/) {
    return 1 + 2 * x[0] - 3 * x[1];
  };
  assign(
      "plane", grid.cells(), p, KOKKOS_LAMBDA(Index<2> I) { return plane(grid.centre(I), 0, 0); });
  fill_ghosts(grid, p, all_sides<2>(Condition::dirichlet), plane);
  return reduce_max(
      "error", grid.cells().grown(2), KOKKOS_LAMBDA(Index<2> I) {
        Index<2> const inside = grid.cells().nearest(I);
        bool const corner = I[0] != inside[0] && I[1] != inside[1];
        return corner ? 0 : abs(p(I) - plane(grid.centre(I), 0, 0));
      });
}

TEST(Ghosts, HoldInBothLayersOnThinGrids) {
  for (Index<2> const size : {Index<2>{6, 1}, {1, 6}, {1, 1}, {2, 2}})
    EXPECT_LT(ghost_error({size}), 1e-13) << size[0] << " by " << size[1];
}

TEST(Ghosts, OfVecsAreMirroredAboutZero) {
  Grid<2> const grid{{3, 3}};
  Field<Vec<float, 2>, 2> const v("v", grid);
  v.fill({1, 2});
  fill_ghosts(grid, v, all_sides<2>(Condition::dirichlet));
  for (auto const& ghost : to_vector(grid.cells().along(0, -2, 0), v))
    EXPECT_TRUE((ghost == Vec<float, 2>{-1, -2}));
}

}  // namespace
}  // namespace nuphar
