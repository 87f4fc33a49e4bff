#include "nuphar/stencil/operators.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "nuphar/grid/grid.hpp"
#include "nuphar/stencil/limiters.hpp"

namespace nuphar::detail {
namespace {

/// The largest errors of the gradient, divergence, Laplacian and curl of a plane wave.
template <int D>
Vec<double, 4> errors(int n) {
  Grid<D> const grid{filled<D>(n), 1.0 / n};
  double const h = grid.spacing;
  auto const k = resized<D>(Vec3{1.3, -2.1, 0.7});
  auto const a = resized<D>(Vec3{0.4, 1.0, -1.7});
  auto const p = [&](Index<D> const& I) { return std::sin(dot(k, grid.centre(I))); };
  auto const u = [&](Index<D> const& I, int j) { return a[j] * std::sin(dot(k, grid.face(I, j))); };
  Vec<double, 4> largest{};
  auto const note = [&](int which, double error) {
    largest[which] = max(largest[which], std::abs(error));
  };
  for (int rank = 0; rank < grid.cells().size(); ++rank) {
    Index<D> const I = grid.cells().cell(rank);
    for (int j = 0; j < D; ++j) {
      note(0, gradient(p, I, j) / h - k[j] * std::cos(dot(k, grid.face(I, j))));
    }
    note(1, divergence(u, I) / h - dot(a, k) * std::cos(dot(k, grid.centre(I))));
    note(2, laplacian(p, I) / (h * h) + dot(k, k) * p(I));
    for (int j = D == 2 ? 2 : 0; j < 3; ++j) {
      auto edge = grid.corner(I);
      if (j < D) edge[j] += h / 2;
      note(3, curl(u, I, j) / h - cross(resized<3>(k), resized<3>(a))[j] * std::cos(dot(k, edge)));
    }
  }
  return largest;
}

TEST(Operators, AreSecondOrder) {
  for (int which = 0; which < 4; ++which) {
    EXPECT_NEAR(std::log2(errors<2>(16)[which] / errors<2>(32)[which]), 2, 0.05) << which;
    EXPECT_NEAR(std::log2(errors<3>(16)[which] / errors<3>(32)[which]), 2, 0.05) << which;
  }
}

double median(double a, double b, double c) { return std::clamp(a, min(b, c), max(b, c)); }

TEST(Limiters, MatchTheirDefinitionsAndMakeNoNewExtremum) {
  std::mt19937 random(1);
  std::normal_distribution<double> draw;
  for (int n = 0; n < 1000; ++n) {
    double const u = draw(random);
    double const c = draw(random);
    double const d = draw(random);
    EXPECT_NEAR(c + Quick{}(c - u, d - c),
                median((5 * c + 2 * d - u) / 6, c, median(10 * c - 9 * u, c, d)), 1e-12);
    double const r = (c - u) / (d - c);
    EXPECT_NEAR(VanLeer{}(c - u, d - c), (r + std::abs(r)) / (1 + std::abs(r)) * (d - c) / 2,
                1e-12);
    for (double const face : {c + Quick{}(c - u, d - c), c + VanLeer{}(c - u, d - c)}) {
      EXPECT_NEAR(face, median(face, c, d), 1e-12);
    }
  }
}

}  // namespace
}  // namespace nuphar::detail
