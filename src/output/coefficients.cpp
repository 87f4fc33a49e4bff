#include "output/coefficients.hpp"

#include <algorithm>

#include "output/mean_error.hpp"

namespace nuphar::detail {
namespace {

/// A lift that swings by less than this share of the force, or of 1, counts as steady.
constexpr double steady = 1e-4;

/// A swing that takes fewer steps than this is numerical noise.
constexpr double fewest_steps = 8;

/// A cycle is regular if its length differs from the median by no more than this share.
constexpr double scatter = 0.25;

/// Returns the mean frequency of the cycles that start at these times, or zero if they are noise.
/// Regular cycles must fill half of the time. `nuphar-post` has the same definition.
double frequency_of(std::vector<double> const& rises, double mean_step) {
  if (rises.size() < 2) return 0;
  std::vector<double> periods(rises.size() - 1);
  for (std::size_t n = 0; n < periods.size(); ++n) periods[n] = rises[n + 1] - rises[n];
  std::ranges::sort(periods);
  double const median = periods[(periods.size() - 1) / 2];
  double regular = 0;
  for (double const period : periods)
    regular += abs(period - median) <= scatter * median ? period : 0;
  double const span = rises.back() - rises.front();
  if (median < fewest_steps * mean_step || regular < span / 2) return 0;
  return static_cast<double>(periods.size()) / span;
}

}  // namespace

ForceSeries::ForceSeries(std::size_t bodies)
    : most_bins_(2 * clamp((std::size_t{1} << 20) / max(bodies, 1U), 1U << 7, 1U << 14)) {}

void ForceSeries::Bin::merge(Bin const& other) {
  duration += other.duration;
  double const share = other.duration / duration;
  for (int k = 0; k < 2; ++k) {
    double const gap = other.mean[k] - mean[k];
    mean[k] += share * gap;
    variance[k] = (1 - share) * (variance[k] + share * gap * gap) + share * other.variance[k];
  }
}

void ForceSeries::add(double dt, Vec<double, 2> const& value) {
  if (steps_++ % steps_per_bin_ == 0) {
    if (bins_.size() == most_bins_) {
      for (std::size_t n = 0; n < most_bins_ / 2; ++n) {
        bins_[n] = bins_[2 * n];
        bins_[n].merge(bins_[2 * n + 1]);
      }
      bins_.resize(most_bins_ / 2);
      steps_per_bin_ *= 2;
    }
    bins_.emplace_back();
  }
  bins_.back().merge({dt, value});
}

std::vector<ForceSeries::Bin> ForceSeries::rebinned(double from, double to, int count) const {
  std::vector<Bin> spans(count);
  auto const edge = [&](int n) { return from + (to - from) * n / count; };
  double begin = 0;
  int n = 0;
  for (Bin const& bin : bins_) {
    double const end = begin + bin.duration;
    for (; n < count; ++n) {
      double const shared = min(end, edge(n + 1)) - max(begin, edge(n));
      if (shared > 0) spans[n].merge({shared, bin.mean, bin.variance});
      if (end < edge(n + 1)) break;
    }
    begin = end;
  }
  return spans;
}

Coefficients ForceSeries::moments(double from, double to) const {
  Bin const all = rebinned(from, to, 1)[0];
  return {all.mean, {std::sqrt(all.variance[0]), std::sqrt(all.variance[1])}};
}

std::vector<double> ForceSeries::drag_samples(double from, double to, int count) const {
  std::vector<double> samples;
  samples.reserve(count);
  for (Bin const& span : rebinned(from, to, count)) samples.push_back(span.mean[0]);
  return samples;
}

Coefficients ForceSeries::last_half() const {
  double half = 0;
  for (Bin const& bin : bins_) half += bin.duration / 2;
  return last(half);
}

Coefficients ForceSeries::last(double duration) const {
  Bin all;
  std::size_t first = bins_.size();
  while (first > 0 && all.duration < duration) all.merge(bins_[--first]);
  Coefficients result{all.mean, {std::sqrt(all.variance[0]), std::sqrt(all.variance[1])}};
  double end = 0;
  for (Bin const& bin : bins_) end += bin.duration;
  result.drag_error = mean_error(drag_samples(end - all.duration, end)).bound;
  if (!(result.rms[1] > steady * max(norm(result.mean), 1.0))) return result;

  // A cycle starts when the lift rises through its mean, after a dip of half its rms below it.
  std::vector<double> rises;
  bool dipped = false;
  double time = 0;
  for (std::size_t n = first; n + 1 < bins_.size(); ++n) {
    double const now = bins_[n].mean[1] - all.mean[1];
    double const next = bins_[n + 1].mean[1] - all.mean[1];
    double const gap = (bins_[n].duration + bins_[n + 1].duration) / 2;
    dipped = dipped || now < -result.rms[1] / 2;
    if (dipped && next >= 0) {
      rises.push_back(time + gap * now / (now - next));
      dipped = false;
    }
    time += gap;
  }
  auto const steps = steps_ - static_cast<std::int64_t>(first) * steps_per_bin_;
  result.frequency = frequency_of(rises, all.duration / static_cast<double>(steps));
  return result;
}

}  // namespace nuphar::detail
