// Particles, and their exchange with fields. These tests also run on several ranks.
#include <gtest/gtest.h>
#include <unistd.h>

#include "nuphar/nuphar.hpp"

namespace nuphar {
namespace {

using Point = Vec<double, 2>;

struct Mote {
  Point x;
  float mass;
  int number;
};

Grid<2> const strip{{16, 24}, 0.25, {-2, 0}, {false, true}};

KOKKOS_INLINE_FUNCTION Mote mote(int n) {
  return {{2 * sin(1.0 * n), 3 + 3 * cos(1.7 * n)}, float(exp(8 * sin(0.3 * n))), n};
}

void add_motes(Particles<Mote, 2>& motes, int count) {
  motes.add(
      count, KOKKOS_LAMBDA(int n) { return mote(n); });
}

void shift(Particles<Mote, 2>& motes, Point const& by) {
  motes.update(
      "shift", KOKKOS_LAMBDA(Mote & p) { p.x += by; });
}

void keep_even(Particles<Mote, 2>& motes) {
  motes.update(
      "thin out", KOKKOS_LAMBDA(Mote const& p) { return p.number % 2 == 0; });
}

double total_mass(Particles<Mote, 2> const& motes) {
  return motes.reduce(
      "mass", KOKKOS_LAMBDA(Mote const& p) { return p.mass; });
}

TEST(Particles, WrapAroundAndLeaveThroughOtherSides) {
  Particles<Mote, 2> motes("motes", strip);
  EXPECT_EQ(total_mass(motes), 0);
  add_motes(motes, 1000);
  for (int n = 0; n < 40; ++n) shift(motes, {0.025, -0.7});
  keep_even(motes);
  std::vector<Mote> expected;
  for (int n = 0; n < 1000; n += 2) {
    if (mote(n).x[0] + 1 < 2) expected.push_back(mote(n));
  }
  auto const left = motes.to_vector();
  ASSERT_EQ(left.size(), expected.size());
  EXPECT_EQ(motes.size(), std::ssize(expected));
  long double mass = 0;
  for (std::size_t n = 0; n < left.size(); ++n) {
    EXPECT_EQ(left[n].number, expected[n].number);
    EXPECT_NEAR(left[n].x[1], std::fmod(expected[n].x[1] + 2, 6), 1e-12);
    mass += expected[n].mass;
  }
  EXPECT_NEAR(total_mass(motes) / static_cast<double>(mass), 1, 1e-15);
}

void add_outside(Particles<Mote, 2>& motes) {
  motes.add(
      3, KOKKOS_LAMBDA(int n) {
        return Mote{{1.5 * n, 0}};
      });
}

TEST(Particles, RefusePlacesThatMakeNoSense) {
  Particles<Mote, 2> motes("motes", strip);
  EXPECT_THROW(add_outside(motes), Error);
  add_motes(motes, 10);
  EXPECT_THROW(shift(motes, {0, NAN}), Error);
}

/// Gives the total of a deposit, its sum against a field, and the sum that interpolation gives.
Vec<double, 3> sums_of_deposit(Particles<Mote, 2> const& motes, FaceField<double, 2> const& out) {
  Grid<2> const grid = strip;
  FaceField<double, 2> const u("u", grid);
  assign(
      "u", grid, u, KOKKOS_LAMBDA(Index<2> I, int j) { return sin(I[0] + 3.0 * I[1] + j); });
  fill_ghosts(grid, u, Conditions<2>{});
  deposit(
      motes, out, KOKKOS_LAMBDA(Mote const& p) {
        return Point{p.mass, 2.0 * p.mass};
      });
  auto const on_grid = reduce(
      "sums", grid.corners(), KOKKOS_LAMBDA(Index<2> I) {
        return square(grid.spacing) *
               Point{out(I, 0) + out(I, 1), out(I, 0) * u(I, 0) + out(I, 1) * u(I, 1)};
      });
  double const at_motes = motes.reduce(
      "sum", KOKKOS_LAMBDA(Mote const& p) {
        return dot(interpolate(grid, u, p.x), Point{p.mass, 2.0 * p.mass});
      });
  return {on_grid[0], on_grid[1], at_motes};
}

/// Deposits the same amounts as a list of points in the opposite order, and gives the difference.
double difference_from_list(FaceField<double, 2> const& other, int count) {
  FaceField<double, 2> const out("out", strip);
  deposit(
      strip, out, count, KOKKOS_LAMBDA(int n) { return mote(count - 1 - n).x; },
      KOKKOS_LAMBDA(int n) {
        return mote(count - 1 - n).mass * Point{1, 2};
      });
  return reduce_max(
      "difference", strip.corners(), KOKKOS_LAMBDA(Index<2> I) {
        return abs(out(I, 0) - other(I, 0)) + abs(out(I, 1) - other(I, 1));
      });
}

TEST(Particles, DepositIsTheTransposeOfInterpolationInAnyOrder) {
  Particles<Mote, 2> motes("motes", strip);
  add_motes(motes, 3000);
  FaceField<double, 2> const out("out", strip);
  auto const [total, on_grid, at_motes] = sums_of_deposit(motes, out).values;
  EXPECT_NEAR(total / total_mass(motes), 3, 1e-13);
  EXPECT_NEAR(on_grid, at_motes, 1e-13 * total);
  EXPECT_EQ(difference_from_list(out, 3000), 0);
}

TEST(Particles, GoIntoTheCheckpointWithWideFields) {
  auto const folder = std::filesystem::path(testing::TempDir()) /
                      ("nuphar-particles-" + detail::from_root(std::to_string(getpid())));
  Grid<2> wide = strip;
  wide.ghosts = 4;
  std::vector<std::vector<Mote>> ends;
  for (bool const resume : {false, true}) {
    Job job({.out = folder, .resume = resume});
    Particles<Mote, 2> motes("motes", strip);
    EdgeField<float, 2> field("field", wide);
    ParticleSnapshots snapshots(folder / "motes");
    add_motes(motes, resume ? 5 : 200);
    field.fill(resume ? 0 : 7);
    job.keep("motes", motes);
    job.keep("field", field);
    job.keep("snapshots", snapshots);
    if (!resume) job.save();
    shift(motes, {0.5, 2});
    add_motes(motes, 7);
    snapshots.write(1, motes, "all", detail::PlaceOf{});
    ends.push_back(motes.to_vector());
    auto const raw = raw_field(field);
    auto const corner = raw.read({detail::resized<3>(stored_cells(field).lower),
                                  detail::resized<3>(stored_cells(field).lower) + filled<3>(1)},
                                 0);
    EXPECT_EQ(detail::widened(corner, raw.word)[0], 7);
  }
  EXPECT_GT(ends[0].size(), 100);
  EXPECT_TRUE(std::ranges::equal(ends[0], ends[1], {}, &Mote::x, &Mote::x));
  EXPECT_TRUE(exists(folder / "motes/000000.vtp") && !exists(folder / "motes/000001.vtp"));
  detail::wait_for_ranks();
  detail::as_root([&] { remove_all(folder); });
}

}  // namespace
}  // namespace nuphar
