// The model that carries tracers with the flow. They have no mass, and do not act on it.
#pragma once

#include "nuphar/core/hash.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/particles/store.hpp"
#include "nuphar/stencil/interpolation.hpp"

namespace nuphar::detail {

template <class T, int D>
struct Tracer {
  Vec<double, D> x;
  Vec<T, D> velocity;
};

/// A box of points.
template <int D>
struct PointRange {
  Vec<double, D> low = filled<D>(-infinity);
  Vec<double, D> high = filled<D>(infinity);

  /// A coordinate that is NaN stays so.
  NUPHAR_INLINE Vec<double, D> nearest(Vec<double, D> const& x) const {
    return vec<D>([&](auto j) { return min(high[j], max(low[j], x[j])); });
  }
};

/// The tracers of one [[tracer]] table.
template <class T, int D>
class Tracers final : public Model<T, D> {
 public:
  Tracers(ModelInputs<T, D> const& inputs, int number)
      : inputs_(inputs),
        number_(number),
        seeding_(inputs.setup.tracers[number]),
        store_("the tracers " + seeding_.name, inputs.grid),
        time_(inputs.time) {
    for (Side const& side : inputs.setup.sides) {
      if (!side.kind.impermeable) continue;
      (side.high == 0 ? walls_.low : walls_.high)[side.axis] =
          inputs.grid.corner(side.high * inputs.grid.size)[side.axis];
    }
  }

  void after_step(Band<T, D> const& band, Diagnostics& /*diagnostics*/) override {
    double const before = std::exchange(time_, inputs_.time);
    if (time_ > before) move(time_ - before);
    if (releases_.empty() || intervals(time_) > intervals(before)) release(band);
  }

  /// A change of the velocity between two steps also changes that of the tracers.
  void velocity_changed() override { move(0); }

  void serialize(Archive& archive, Band<T, D> const& /*band*/) override {
    std::string const folder = "tracers/" + seeding_.name;
    archive.record(folder + "/releases", time_, releases_);
    store_.serialize(archive, folder);
  }

  std::optional<std::vector<TracerReading>> tracers(int number) const override {
    if (number != number_) return {};
    std::vector<TracerReading> readings;
    for (auto const& [id, tracer] : store_.numbered(Itself{})) {
      readings.push_back({id, resized<3>(tracer.x), resized<3>(converted<double>(tracer.velocity)),
                          time_ - releases_[id / seeding_.count]});
    }
    return readings;
  }

  /// Takes a step of the trapezoidal rule. The velocity at the step's end is read where an Euler
  /// step leads, and serves again for the start of the next step. That is of second order, with one
  /// interpolation a step.
  void move(double dt) {
    Grid<D> const grid = inputs_.grid;
    auto const u = inputs_.u;
    PointRange<D> const walls = walls_;
    Region<D> const known = overlap(share_of(grid.cells()).grown(1), reach());
    PointRange<D> const readable{grid.corner(known.lower), grid.corner(known.upper)};
    store_.update(
        "move tracers", KOKKOS_LAMBDA(Tracer<T, D> & p) {
          Vec<double, D> const first = converted<double>(p.velocity);
          p.velocity = interpolate(grid, u, readable.nearest(p.x + dt * first));
          p.x = walls.nearest(p.x + dt / 2 * (first + converted<double>(p.velocity)));
        });
  }

  /// Adds a new set of tracers. Those that then lie in a solid are dropped.
  void release(Band<T, D> const& band) {
    Grid<D> const grid = inputs_.grid;
    auto const u = inputs_.u;
    Vec<double, D> const from = resized<D>(seeding_.from);
    Vec<double, D> const span = resized<D>(seeding_.to) - from;
    bool const random = seeding_.random;
    int const count = seeding_.count;
    auto const seed = split_mix(split_mix(inputs_.setup.seed, number_), releases_.size());
    store_.add(
        count, KOKKOS_LAMBDA(int n) {
          auto const x = vec<D>([&](auto j) {
            double const chance =
                static_cast<double>(split_mix(seed, D * std::int64_t{n} + j) >> 11) * 0x1p-53;
            double const share = random ? chance : n / max(count - 1.0, 1.0);
            return clamp(from[j] + share * span[j], grid.origin[j], grid.corner(grid.size)[j]);
          });
          return Tracer<T, D>{x, interpolate(grid, u, x)};
        });
    releases_.push_back(time_);
    if (inputs_.setup.bodies.empty()) return;
    store_.update(
        "tracers in solids",
        KOKKOS_LAMBDA(Tracer<T, D> & p) { return band.open.is_fluid(cell_at(grid, p.x)); });
  }

 private:
  /// The domain's cells, and one more across each periodic side.
  Region<D> reach() const {
    auto const wraps = converted<int>(inputs_.grid.periodic);
    return {-wraps, inputs_.grid.size + wraps};
  }

  /// Gives how many times `every` has passed by the time t.
  double intervals(double t) const {
    return floor((t - inputs_.setup.time.start) / seeding_.every + 1e-9);
  }

  ModelInputs<T, D> inputs_;
  int number_;
  Seeding const& seeding_;
  ParticleStore<Tracer<T, D>, D> store_;
  PointRange<D> walls_;  ///< The sides that no tracer may cross.
  double time_;
  std::vector<double> releases_;  ///< The time of each release so far.
};

}  // namespace nuphar::detail
