#include "output/steady_watch.hpp"

#include <algorithm>
#include <limits>

namespace nuphar::detail {
namespace {

using Digest = SteadyWatch::Digest;

/// The run's length grows by this factor from one look to the next. So the looks keep pace with
/// the slowest change, and cost next to nothing in a long run.
constexpr double look_ratio = 1.15;
constexpr int steps_between_looks = 3;
constexpr std::size_t kept_looks = 4;

/// A digest divides each patch into at most so many blocks.
constexpr int most_blocks = 4096;

/// A patch with more cells than this is digested from evenly spread layers of them.
constexpr std::int64_t most_cells = 1 << 23;

/// The errors of the pressure solves may shake a field by this many times their tolerance.
constexpr double solver_noise = 30;

struct BlockValues {
  double least = infinity;
  double most = -infinity;
  double total = 0;
  int count = 0;

  void add(double value) {
    least = min(least, value);
    most = max(most, value);
    total += value;
    ++count;
  }
};

/// Adds the fluid cells of one patch to the digests of some fields.
void digest_patch(Stepper& stepper, int patch, std::vector<Item> const& items,
                  std::vector<Digest>& digests) {
  AnyFlow& flow = stepper.flow();
  Region<3> const cells = flow.patches()[patch].grid.cells();
  int edge = 1;
  Region<3> blocks{{}, cells.upper};
  while (blocks.size() > most_blocks) {
    ++edge;
    blocks.upper = vec<3>([&](auto j) { return divide_up(cells.upper[j], edge); });
  }
  std::vector<std::vector<BlockValues>> found;
  found.reserve(items.size());
  for (Item const& item : items) found.emplace_back(item.components() * blocks.size());
  auto const digest_slab = [&](Region<3> const& slab) {
    Region<3> const part{slab.lower, slab.upper, cells.grid_size};
    auto const distance = stepper.setup().bodies.empty()
                              ? std::vector<double>(part.size(), 1.0)
                              : flow.sample(Quantity::distance, part, patch);
    for (std::size_t field = 0; field < items.size(); ++field) {
      auto const values = flow.sample(items[field], part, patch);
      int const count = items[field].components();
      for (std::int64_t n = 0; n < part.size(); ++n) {
        auto const block = blocks.rank(part.cell(n) / edge);
        for (int k = 0; k < count && distance[n] > 0; ++k)
          found[field][block * count + k].add(values[n * count + k]);
      }
    }
  };
  int const last = stepper.setup().dimensions - 1;
  auto const stride = static_cast<int>(divide_up(cells.size(), most_cells));
  if (stride == 1) each_slab(cells, digest_slab);
  for (int layer = stride / 2; stride > 1 && layer < cells.upper[last]; layer += stride)
    digest_slab(cells.along(last, layer, layer + 1));
  for (std::size_t field = 0; field < items.size(); ++field) {
    for (auto const& [least, most, total, count] : found[field]) {
      if (count > 0) digests[field].insert(digests[field].end(), {least, total / count, most});
    }
  }
}

std::vector<Digest> digests_of(Stepper& stepper) {
  std::vector<Item> items(1 + stepper.setup().scalars.size(), Quantity::velocity);
  for (int k = 1; k < std::ssize(items); ++k) items[k] = {Quantity::scalar, k - 1};
  std::vector<Digest> digests(items.size());
  for (int patch = 0; patch < std::ssize(stepper.flow().patches()); ++patch)
    digest_patch(stepper, patch, items, digests);
  return digests;
}

double largest_change(Digest const& from, Digest const& to) {
  if (from.size() != to.size()) return infinity;
  double change = 0;
  for (std::size_t n = 0; n < to.size(); ++n) change = max(change, abs(to[n] - from[n]));
  return change;
}

/// Gives the range of a scalar, or the largest size of the velocity's components.
double range_of(Digest const& digest, bool is_velocity) {
  if (digest.empty()) return 0;
  auto const [least, most] = std::ranges::minmax(digest);
  return is_velocity ? max(-least, most) : most - least;
}

/// Gives the time before which a field may seem to rest only because its change is still too small
/// to show. That is the time of a passage through the domain, or a thousandth of diffusion's.
double time_to_show(Setup const& setup, std::size_t field, double speed) {
  double const length = std::ranges::max(setup.grid.extent().values);
  double const own = field == 0 ? 0 : setup.scalars[field - 1].diffusivity;
  return min(length / speed, 1e-3 * square(length) / (own > 0 ? own : setup.viscosity));
}

}  // namespace

bool SteadyWatch::finds_steady(Stepper& stepper, double tolerance) {
  Setup const& setup = stepper.setup();
  Clock const& clock = stepper.clock();
  double const age = clock.time() - setup.time.start;
  if (!looks_.empty() && (clock.steps() < step_ + steps_between_looks ||
                          age < look_ratio * (looks_.back().time - setup.time.start)))
    return false;
  step_ = clock.steps();
  if (looks_.size() == kept_looks) looks_.erase(looks_.begin());
  looks_.push_back({clock.time(), digests_of(stepper)});
  auto const& fields = looks_.back().fields;
  widest_.resize(fields.size());
  double const speed = range_of(fields[0], true);
  // Fluid that the pressure holds at rest against a force keeps a trace of one step's push. In a
  // long implicit step, viscosity bounds that push.
  Diagnostics const& now = stepper.diagnostics();
  double const diffusion = square(setup.finest_spacing()) / (setup.viscosity + now.added_viscosity);
  double const push =
      (stepper.survey().acceleration + now.buoyancy) * min(clock.last_step(), diffusion);
  double const noise = min(tolerance, solver_noise * max(setup.pressure_tolerance(),
                                                         setup.double_precision ? 1e-14 : 1e-6));
  bool steady = true;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    double range = field == 0 ? max(speed, push) : range_of(fields[field], false);
    widest_[field] = max(widest_[field], range);
    // A field that dies away has no range left, and is measured by the one that it had.
    if (range < tolerance * widest_[field]) range = widest_[field];
    bool const settled = looks_.size() == kept_looks && age >= time_to_show(setup, field, speed) &&
                         has_settled(field, tolerance * range, noise * range);
    steady = steady && settled;
    if (field > 0) continue;
    if (steps_to_settle_ == 0) steps_to_settle_ = step_;
    // Fluid that is at rest cannot have stalled.
    if (!settled || speed <= tolerance * range) steps_to_settle_ = 0;
  }
  return steady;
}

bool SteadyWatch::has_settled(std::size_t field, double allowed, double noise) const {
  auto const change = [&](int from, int to) {
    return largest_change(looks_[from].fields[field], looks_[to].fields[field]);
  };
  auto const changes = vec<3>([&](int n) { return change(n, n + 1); });
  // Noise leads nowhere and does not grow, whereas a slow drift adds up from look to look.
  double const largest = std::ranges::max(changes.values);
  if (largest <= noise && change(0, 3) <= 1.5 * largest && changes[2] <= 1.5 * changes[0])
    return true;
  auto const span = [&](int n) { return looks_[n + 1].time - looks_[n].time; };
  // Steps that grow fast are iterations, and their lengths say nothing of their progress.
  auto const ratio_of_rates = [&](int n) {
    return changes[n + 1] / changes[n] / min(span(n + 1) / span(n), square(look_ratio));
  };
  double const earlier = ratio_of_rates(0);
  double const later = ratio_of_rates(1);
  // If the rate keeps halving, less change is to come than these looks have seen. A decay that
  // slackens shows that a slower one lies under it.
  return change(0, 3) <= allowed && largest <= allowed && max(earlier, later) <= 0.5 &&
         later <= pow(earlier, 0.7);
}

double SteadyWatch::stall(Setup const& setup) const {
  double const last_digit = setup.double_precision ? std::numeric_limits<double>::epsilon()
                                                   : std::numeric_limits<float>::epsilon();
  // A step removes 1/n of the remaining distance if that falls by the factor e in n steps, and it
  // takes some twelve such falls to settle. Changes under half of the last digit are lost.
  return last_digit / 2 * static_cast<double>(steps_to_settle_) / 12;
}

}  // namespace nuphar::detail
