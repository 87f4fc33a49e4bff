#include <gtest/gtest.h>

#include <random>

#include "nuphar/core/dual.hpp"
#include "nuphar/core/mat.hpp"
#include "nuphar/core/ode.hpp"

namespace nuphar {
namespace {

TEST(Dual, HasTheSlopesOfFiniteDifferences) {
  auto const f = [](auto x) {
    auto y = erf(x) + 3 * erfc(2 * x) * log1p(x) - expm1(x) / hypot(x, 2.0) + max(x, 0) + floor(x);
    y *= copysign(x, -x);
    y /= 1 + x;
    y -= log_erfc(30 * x);
    return y;
  };
  for (double const x : {0.1, 0.7}) {
    EXPECT_NEAR(f(Dual<double>::variable(x)).slope[0] / ((f(x + 1e-6) - f(x - 1e-6)) / 2e-6), 1,
                1e-8);
  }
}

TEST(LogErfc, IsAccurateFarIntoTheTail) {
  for (double const x : {-30.0, 0.0, 4.99, 5.0, 8.0, 26.0, 100.0}) {
    EXPECT_NEAR(log_erfc(x), static_cast<double>(std::log(std::erfc(static_cast<long double>(x)))),
                1e-14 * (1 + x * x))
        << x;
  }
  EXPECT_NEAR(log_erfc(Dual<float>::variable(1e4)).slope[0], -2e4, 0.01);
}

TEST(Mat, SolveUndoesMultiply) {
  std::mt19937 random(1);
  std::normal_distribution<double> draw;
  for (int n = 0; n < 100; ++n) {
    // A zero diagonal needs the pivoting.
    auto const m = mat<4>([&](int i, int j) { return i == j ? 0 : draw(random); });
    auto const x = mat<4, 2>([&](int /*i*/, int /*j*/) { return draw(random); });
    auto const error = solve(m, multiply(m, x)) - x;
    EXPECT_LT(trace(multiply(transpose(error), error)), 1e-18);
  }
}

TEST(Integrate, IsFourthOrderAndCarriesDerivatives) {
  using Number = Dual<double>;
  auto const end = [](int steps) {
    auto const rate = [](double t, Vec<Number, 2> const& y) {
      return Number::variable(2) * t * Vec<Number, 2>{y[1], -y[0]};
    };
    return integrate(rate, Vec<Number, 2>{0, 1}, 0, 1, steps)[0];
  };
  // y = sin(a t^2 / 2), with a = 2.
  EXPECT_NEAR(std::log2((end(40).value - sin(1.0)) / (end(80).value - sin(1.0))), 4, 0.1);
  EXPECT_NEAR(end(100).slope[0], cos(1.0) / 2, 1e-8);
}

}  // namespace
}  // namespace nuphar
