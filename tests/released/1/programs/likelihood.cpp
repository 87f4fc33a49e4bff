// Fits a normal distribution, cut off below zero, to data. The log-density is an ordinary template,
// and summing it over dual numbers gives the optimiser its gradient.
// Usage: likelihood [samples]
#include <cstdio>
#include <nuphar/nuphar.hpp>
#include <random>

using namespace nuphar;
using Pair = Vec<double, 2>;  // mu and sigma

template <class T>
KOKKOS_INLINE_FUNCTION T log_density(double x, T const& mu, T const& sigma) {
  // erfc itself would underflow when the cut lies far out in the tail.
  T const log_share_kept = log_erfc(-mu / (sigma * sqrt(2.0))) - log(2.0);
  return -square((x - mu) / sigma) / 2 - log(sigma * sqrt(2 * pi)) - log_share_kept;
}

Dual<double, 2> mean_log_density(Table<double> const& data, Pair const& at) {
  auto const mu = Dual<double, 2>::variable(at[0], 0);
  auto const sigma = Dual<double, 2>::variable(at[1], 1);
  auto const term = KOKKOS_LAMBDA(int i) { return log_density(data[i], mu, sigma); };
  return reduce("likelihood", data.size(), term) / data.size();
}

/// Climbs by the BFGS method, halving a step until it goes up.
Pair fit(Table<double> const& data, Pair at) {
  Mat<double, 2> curvature{{{1, 0}, {0, 1}}};
  auto here = mean_log_density(data, at);
  for (int iteration = 0; iteration < 100 && norm(here.slope) > 1e-6; ++iteration) {
    Pair step = 2 * solve(curvature, here.slope);
    auto next = here;
    do {
      step = step / 2;
      next = mean_log_density(data, at + step);
    } while (!(next >= here) && norm(step) > 1e-12);
    Pair const change = here.slope - next.slope;
    Pair const expected = multiply(curvature, step);
    if (dot(change, step) > 0) {
      curvature += mat<2>([&](int i, int j) {
        return change[i] * change[j] / dot(change, step) -
               expected[i] * expected[j] / dot(expected, step);
      });
    }
    at += step;
    here = next;
  }
  return at;
}

/// The gradient's relative gap to central differences.
double gradient_error(Table<double> const& data, Pair const& at) {
  Pair const differences = vec<2>([&](int k) {
    Pair step{};
    step[k] = 1e-5;
    return (mean_log_density(data, at + step) - mean_log_density(data, at - step)).value / 2e-5;
  });
  return norm(mean_log_density(data, at).slope - differences) / norm(differences);
}

int main(int argc, char** argv) {
  Runtime const runtime;
  std::size_t const count = argc > 1 ? max(std::atoi(argv[1]), 10) : 10'000'000;
  Pair const truth{1, 2};
  std::mt19937_64 random(1);
  std::normal_distribution<double> draw(truth[0], truth[1]);
  std::vector<double> samples;
  while (samples.size() < count) {
    if (double const x = draw(random); x >= 0) samples.push_back(x);
  }
  Table const data(samples);

  Pair const found = fit(data, {2, 1.5});
  std::printf("true_mu = %g\ntrue_sigma = %g\n", truth[0], truth[1]);
  std::printf("mu = %.5f\nsigma = %.5f\n", found[0], found[1]);
  std::printf("gradient_error = %g\n", gradient_error(data, {0.5, 1.5}));
  std::printf("tail_log_density = %.8g\n", mean_log_density(data, {-100, 1}).value);
  std::printf("tail_gradient_error = %g\n", gradient_error(data, {-100, 1}));
}
