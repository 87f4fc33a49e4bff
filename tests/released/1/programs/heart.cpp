// An ensemble of ODEs, one a thread: which of a heart's nine parameters do its pressures depend on?
// Usage: heart [base samples]
#include <cstdio>

#include "heart_model.hpp"

using namespace heart;
using Outputs = Vec<double, 2>;
constexpr int n = parameter_count;

/// The ventricle's mean pressure and the arteries' peak pressure.
KOKKOS_INLINE_FUNCTION Outputs outputs(Parameters const& p) {
  Outputs out{};
  eighth_beat(p, [&](double /*t*/, State const& y) {
    out = {out[0] + y[p_lv] / steps_per_beat, max(out[1], y[p_sa])};
  });
  return out;
}

/// Each base sample has two sets of parameters within 10% of the nominal ones, from Richtmyer's
/// quasi-random sequence. Run k takes parameter k from the second set and the rest from the first;
/// run n is the first set, and run n + 1 the second.
KOKKOS_INLINE_FUNCTION Parameters parameters(int sample, int run) {
  Mat<double, 2, n> const primes{
      {{2, 3, 5, 7, 11, 13, 17, 19, 23}, {29, 31, 37, 41, 43, 47, 53, 59, 61}}};
  return vec<n>([&](auto k) {
    double const turns =
        (sample + 1) * sqrt(run == k || run == n + 1 ? primes[1][k] : primes[0][k]);
    return nominal()[k] * (0.9 + 0.2 * (turns - floor(turns)));
  });
}

int main(int argc, char** argv) {
  Runtime const runtime;
  Kokkos::Timer const timer;
  int const samples =
      argc > 1 ? clamp(std::atoi(argv[1]), 2, 100'000'000) : (on_gpu ? 100'000 : 1000);
  Outputs const centre = outputs(nominal());
  std::printf("mean_lv_pressure = %.4f\nmax_arterial_pressure = %.4f\n", centre[0], centre[1]);

  Array<Outputs> const results("results", std::int64_t{samples} * (n + 2));
  for_each(
      "hearts", results.size(), KOKKOS_LAMBDA(int i) {
        results[i] = outputs(parameters(i % samples, i / samples)) - centre;
      });

  char const* const output_names[]{"mean_lv_pressure", "max_arterial_pressure"};
  char const* const names[]{"tau_es", "tau_ep", "Rmv", "Zao", "Rs", "Csa", "Csv", "Emax", "Emin"};
  for (int out = 0; out < 2; ++out) {
    for (int k = 0; k < n; ++k) {
      // Saltelli's estimator for the first-order index, and Jansen's for the total one.
      auto const terms = KOKKOS_LAMBDA(int i) {
        double const a = results[n * samples + i][out];
        double const b = results[(n + 1) * samples + i][out];
        double const change = results[k * samples + i][out] - a;
        return Vec<double, 4>{(a + b) / 2, (a * a + b * b) / 2, b * change, square(change) / 2};
      };
      auto const mean = reduce("Sobol", samples, terms) / samples;
      double const variance = mean[1] - square(mean[0]);
      std::printf("%s.first_order.%s = %.4f\n", output_names[out], names[k], mean[2] / variance);
      std::printf("%s.total.%s = %.4f\n", output_names[out], names[k], mean[3] / variance);
    }
  }
  std::printf("samples = %d\nseconds = %.3f\n", samples, timer.seconds());
}
