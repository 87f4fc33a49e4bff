#include "output/coefficients.hpp"

#include <random>

#include "output/scales.hpp"
#include "support/flows.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

TEST(Coefficients, ComeFromTheLastHalfOfAnyNumberOfUnevenSteps) {
  for (double const usual : {0.05, 0.0003}) {
    ForceSeries series;
    for (double t = 0; t < 100;) {
      double const dt = usual * (1 + 0.5 * sin(2 * pi * 0.2 * t));
      double const wave = sin(2 * pi * 0.2 * (t + dt / 2));
      series.add(dt, {t < 49 ? 9 : 1.5, 0.1 + 0.3 * wave + 0.02 * sin(40 * t)});
      t += dt;
    }
    Coefficients const c = series.last_half();
    EXPECT_LT(norm(c.mean - Vec<double, 2>{1.5, 0.1}), 1e-3);
    EXPECT_LT(norm(c.rms - Vec<double, 2>{0, 0.3 / sqrt(2.0)}), 1e-3);
    EXPECT_NEAR(c.frequency, 0.2, 1e-3);
  }
}

TEST(Coefficients, RoundOffHasNoFrequency) {
  ForceSeries series;
  EXPECT_EQ(series.last_half().frequency, 0);
  for (int n = 0; n < 1000; ++n) series.add(0.1, {0, 1e-7 * sin(n)});
  EXPECT_EQ(series.last_half().frequency, 0);
}

TEST(Coefficients, NoiseHasNoFrequency) {
  for (double const memory : {-0.95, 0.0, 0.9}) {
    std::mt19937 random(1);
    ForceSeries series;
    double lift = 0;
    for (int n = 0; n < 4000; ++n) {
      lift = memory * lift + 0.01 * (static_cast<double>(random() % 2001) / 1000 - 1);
      series.add(0.1, {1, lift});
    }
    EXPECT_EQ(series.last_half().frequency, 0) << memory;
  }
}

TEST(Coefficients, TheErrorHoldsTheTrueMeanOfCorrelatedSamples) {
  std::mt19937 random(1);
  std::normal_distribution<double> kick;
  for (double const memory : {0.0, 0.97}) {
    int covered = 0;
    double errors = 0;
    double squares = 0;
    constexpr int runs = 200;
    for (int run = 0; run < runs; ++run) {
      ForceSeries series;
      double drag = 0;
      for (int n = 0; n < 2000; ++n) {
        drag = memory * drag + kick(random);
        series.add(0.1, {drag, 0});
      }
      Coefficients const c = series.last_half();
      covered += int{abs(c.mean[0]) < c.drag_error};
      errors += c.drag_error / runs;
      squares += square(c.mean[0]) / runs;
    }
    EXPECT_GT(covered, 0.88 * runs) << memory;
    EXPECT_LT(errors, 3 * std::sqrt(squares)) << memory;
  }
}

/// Returns the reference length, velocity and area of a case.
Vec3 scales_of(std::string const& text, Settings const& settings = {}) {
  CaseFile const from = parse_case(text, "test.toml", settings);
  Scales const scales = infer_scales(from, survey(from.setup));
  return {scales.length, scales.velocity, scales.area};
}

TEST(Scales, AreInferredFromTheInflowAndTheFirstBody) {
  std::string const& sphere = bundled_cases().text("sphere");
  std::pair<Vec3, Vec3> const cases[]{
      {scales_of(small_case), {1, 1, 1}},
      {scales_of(small_case, {"boundary.xmin.velocity=['3*(1 - y^2/4)', 0]"}), {1, 2, 1}},
      {scales_of(small_case, {"reference={ length = 2, velocity = 3 }"}), {2, 3, 2}},
      {scales_of(small_case, {"boundary={}", "body.rod.position=['-0.5*t', 0]"}), {1, 0.5, 1}},
      {scales_of(small_case, {"boundary={}", "initial.noise=0.01"}), {1, 1, 1}},
      {scales_of(small_case, {"boundary={}", "initial={ noise = 3, velocity = [0, 2] }"}),
       {1, 2, 1}},
      {scales_of(bundled_cases().text("cavity")), {1, 1, 1}},
      {scales_of(sphere), {1, 1, pi / 4}},
      {scales_of(sphere, {"body.sphere.shape=cylinder"}), {1, 1, 4}},
      {scales_of(sphere, {"body=[{ name = 'a', shape = 'box', size = [2, 1, 0.5] }]"}),
       {1, 1, 0.5}},
      {scales_of(sphere, {"body=[{ name = 'a', shape = 'sdf', distance = 'hypot(x, y, z) - 1' }]"}),
       {2, 1, pi}}};
  for (auto const& [found, expected] : cases) {
    EXPECT_LT(norm(found - expected), 0.01) << found[0] << " " << found[1] << " " << found[2];
  }
}

TEST(Scales, TakeTheDirectionsThatTheCaseGives) {
  auto const given = [](std::string const& reference) {
    CaseFile const from =
        parse_case(bundled_cases().text("sphere"), "test.toml", {"reference=" + reference});
    return infer_scales(from, survey(from.setup));
  };
  Scales const car = given("{ lift = [0, 0, 5] }");
  EXPECT_LT(norm(car.drag - Vec3{1, 0, 0}) + norm(car.lift - Vec3{0, 0, 1}), 1e-12);
  Scales const yawed = given("{ drag = [4, 3, 0] }");
  EXPECT_LT(norm(yawed.drag - Vec3{0.8, 0.6, 0}) + norm(yawed.lift - Vec3{-0.6, 0.8, 0}), 1e-12);
  EXPECT_THROW(given("{ drag = [0, 0, 0] }"), Error);
  EXPECT_THROW(given("{ lift = [-1, 0, 0] }"), Error);
}

}  // namespace
}  // namespace nuphar::detail
