#include "output/mean_error.hpp"

#include <array>
#include <numeric>

#include "nuphar/core/math.hpp"

namespace nuphar::detail {
namespace {

constexpr int fewest_waves = 3;
constexpr int most_waves = 8;

/// Student's t at 95%, for each of those numbers of degrees of freedom.
constexpr std::array student{3.182, 2.776, 2.571, 2.447, 2.365, 2.306};

/// The waves count as slower than the signal's memory while they hold at most this share of its
/// variance.
constexpr double slow_share = 0.4;

/// A trend is real if the slowest wave is over this many times the rms of the others.
constexpr double significant_trend = 2.4;

}  // namespace

// The amplitudes of cosines that are slower than the signal's memory are independent, and scatter
// just as its mean does. So they stand in for the means of repeated runs.
MeanError mean_error(std::vector<double> const& samples) {
  auto const count = static_cast<double>(samples.size());
  double const mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double variance = 0;
  for (double const sample : samples) variance += square(sample - mean) / count;
  std::array<double, most_waves + 1> amplitudes{};
  for (int n = 0; n < std::ssize(samples); ++n) {
    std::array<double, most_waves + 2> cosines{1, std::cos(pi * (n + 0.5) / count)};
    for (int k = 1; k <= most_waves; ++k) {
      amplitudes[k] += (samples[n] - mean) / count * cosines[k];
      cosines[k + 1] = 2 * cosines[1] * cosines[k] - cosines[k - 1];
    }
  }
  // Entry k is the variance in the k slowest waves.
  std::array<double, most_waves + 1> power{};
  for (int k = 1; k <= most_waves; ++k) power[k] = power[k - 1] + 2 * square(amplitudes[k]);
  int waves = most_waves;
  while (waves > fewest_waves && power[waves] > slow_share * variance) --waves;
  double const others = (power[most_waves] - power[1]) / (most_waves - 1);
  return {.bound = student[waves - fewest_waves] * std::sqrt(power[waves] / waves),
          .is_long = waves == most_waves,
          .drifts = power[1] > square(significant_trend) * others};
}

// This is the marginal standard error rule: it keeps the samples whose variance over their number
// is least.
std::size_t start_up_samples(std::vector<double> const& samples, std::size_t most) {
  std::size_t best = 0;
  double least = infinity;
  double mean = 0;
  double squares = 0;
  for (std::size_t n = samples.size(); n-- > 0;) {
    auto const count = static_cast<double>(samples.size() - n);
    double const gap = samples[n] - mean;
    mean += gap / count;
    squares += gap * (samples[n] - mean);
    if (n > most || squares / square(count) > least) continue;
    least = squares / square(count);
    best = n;
  }
  return best;
}

}  // namespace nuphar::detail
