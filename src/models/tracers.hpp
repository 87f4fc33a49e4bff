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

/// The flow of one block, as tracers read it.
template <class T, int D>
struct TracedFlow {
  Grid<D> grid;
  FaceField<T, D> u;
  Openness<T, D> open;
  PointRange<D> readable;  ///< The points at which this rank can interpolate.

  explicit TracedFlow(BlockView<T, D> const& block)
      : grid(resized<D>(block.patch.grid)), u(block.u), open(block.band.open) {
    auto const beyond = [&](int high) {
      return vec<D>([&](auto j) { return int{grid.periodic[j] || block.patch.borders[j][high]}; });
    };
    Region<D> const known =
        overlap<D>(share_of(grid.cells()).grown(1), {-beyond(0), grid.size + beyond(1)});
    readable = {grid.corner(known.lower), grid.corner(known.upper)};
  }

  NUPHAR_INLINE TracedFlow const& at(Vec<double, D> const& /*x*/) const { return *this; }
  NUPHAR_INLINE Vec<double, D> local(Vec<double, D> const& x) const { return x; }
};

/// The flows of all blocks of a refined grid, in memory that kernels see.
template <class T, int D>
struct TracedBlocks {
  Territory<D> territory;
  TracedFlow<T, D> const* blocks;

  NUPHAR_INLINE TracedFlow<T, D> const& at(Vec<double, D> const& x) const {
    return blocks[territory.box_at(x) + 1];
  }

  /// Gives the periodic image of a point that lies in its block.
  NUPHAR_INLINE Vec<double, D> local(Vec<double, D> const& x) const {
    return unwrapped(at(x).grid, x);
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
      (side.high == 0 ? walls_.low : walls_.high)[side.axis] = side.place(resized<3>(inputs.grid));
    }
  }

  void renew(Band<T, D> const& /*band*/) override {
    if (inputs_.setup.refines.empty()) return;
    std::vector<Territory<D>> boxes;
    for (auto const& block : inputs_.blocks()) {
      if (block.patch.level > 0) boxes.emplace_back(resized<D>(block.patch.grid));
    }
    store_.set_boxes(std::move(boxes));
  }

  void after_step(Band<T, D> const& /*band*/, Diagnostics& /*diagnostics*/) override {
    double const before = std::exchange(time_, inputs_.time);
    with_flow([&](auto const& flow) {
      if (time_ > before) move(flow, time_ - before);
      if (releases_.empty() || intervals(time_) > intervals(before)) release(flow);
    });
  }

  /// A change of the velocity between two steps also changes that of the tracers.
  void velocity_changed() override {
    with_flow([&](auto const& flow) { move(flow, 0); });
  }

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
  template <class Flow>
  void move(Flow const& flow, double dt) {
    PointRange<D> const walls = walls_;
    store_.update(
        "move tracers", KOKKOS_LAMBDA(Tracer<T, D> & p) {
          Vec<double, D> const first = converted<double>(p.velocity);
          TracedFlow<T, D> const& own = flow.at(p.x);
          p.velocity =
              interpolate(own.grid, own.u, own.readable.nearest(flow.local(p.x) + dt * first));
          p.x = walls.nearest(p.x + dt / 2 * (first + converted<double>(p.velocity)));
        });
  }

  /// Adds a new set of tracers. Those that then lie in a solid are dropped.
  template <class Flow>
  void release(Flow const& flow) {
    Grid<D> const grid = inputs_.grid;
    Territory<D> const territory = store_.territory();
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
          auto const y = territory.wrapped(x);
          return Tracer<T, D>{x, interpolate(flow.at(y).grid, flow.at(y).u, flow.local(y))};
        });
    releases_.push_back(time_);
    if (inputs_.setup.bodies.empty()) return;
    store_.update(
        "tracers in solids", KOKKOS_LAMBDA(Tracer<T, D> & p) {
          return flow.at(p.x).open.is_fluid(cell_at(flow.at(p.x).grid, flow.local(p.x)));
        });
  }

 private:
  /// Calls work(flow) with a TracedFlow, or on a refined grid with TracedBlocks.
  void with_flow(auto const& work) {
    std::vector<TracedFlow<T, D>> flows;
    for (auto const& block : inputs_.blocks()) flows.emplace_back(block);
    if (flows.size() == 1) return work(flows[0]);
    // The copies are plain bytes that own nothing, as are the arguments of a kernel.
    std::size_t const bytes = flows.size() * sizeof flows[0];
    reserve(flows_, "tracers", static_cast<std::int64_t>(bytes));
    copy_to_device(flows_.data(), flows.data(), bytes);
    work(
        TracedBlocks<T, D>{store_.territory(), reinterpret_cast<TracedFlow<T, D>*>(flows_.data())});
  }

  /// Gives how many times `every` has passed by the time t.
  double intervals(double t) const {
    return floor((t - inputs_.setup.time.start) / seeding_.every + 1e-9);
  }

  ModelInputs<T, D> inputs_;
  int number_;
  Seeding const& seeding_;
  ParticleStore<Tracer<T, D>, D> store_;
  Buffer<char> flows_;
  PointRange<D> walls_;  ///< The sides that no tracer may cross.
  double time_;
  std::vector<double> releases_;  ///< The time of each release so far.
};

}  // namespace nuphar::detail
