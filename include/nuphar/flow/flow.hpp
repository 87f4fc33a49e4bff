// Puts a flow's state behind the interface that host code uses. The method itself is in step.hpp.
#pragma once

#include "nuphar/flow/gauges.hpp"
#include "nuphar/flow/implicit_step.hpp"
#include "nuphar/flow/sampling.hpp"
#include "nuphar/flow/serialize.hpp"
#include "nuphar/flow/start.hpp"

namespace nuphar::detail {

/// T is float, double or a Dual of either.
template <class T, int D, class H = Hooks<T, D>>
class Flow final : public FlowOf<T, D> {
 public:
  Flow(Start const& start, H const& hooks) : state_(start, hooks) {
    start_flow(state_, start.first_step);
  }

  void advance(double t, [[maybe_unused]] bool implicit) override {
    if constexpr (!is_dual<T>) state_.is_implicit = implicit;
    if (!state_.is_implicit) {
      step(state_, t);
    } else if constexpr (!is_dual<T>) {
      ImplicitStep(state_, t).take();
    }
    follow_bodies(state_);
  }
  void set_velocity(VelocityLaw<T, D> const& velocity) override {
    change_velocity(state_, velocity);
  }
  void set_scalar(int scalar, std::function<void(RawField const&)> const& fill) override {
    change_scalar(state_, scalar, fill);
  }
  void serialize(Archive& archive) override { serialize_flow(archive, state_); }

  Diagnostics const& diagnostics() const override { return state_.diagnostics; }
  LoadOf<Wide<T>> const& load(int body) const override { return state_.loads.at(body); }
  BodySystem const& bodies() const override { return state_.bodies; }
  Patches const& patches() const override { return state_.patches; }
  FlowView<T, D> view(int patch) override {
    state_.energy.expect_jumps();
    return view_of(state_, state_.block(patch));
  }

  Vec3 fastest_place() const override {
    return place_of_largest(state_, [](auto const& block) {
      return SpeedsAt<T, D>{block.u, block.predicted};
    });
  }

  void check_scalars() const override {
    for (auto const& block : state_.blocks) {
      for (auto const& model : block.models) model->require_finite();
    }
  }

  void prepare_samples() override { view_of(state_, state_.base()); }

  std::vector<double> sample(Item item, Region<3> const& cells, int patch) override {
    return sample_quantity(state_, state_.block(patch), item, cells);
  }

  std::vector<double> sample_custom(int field, Region<3> const& cells, int patch) override {
    return sample_closure(view_of(state_, state_.block(patch)), state_.problem.hooks.fields, field,
                          cells);
  }

  std::vector<Reading> sample(std::vector<Vec3> const& points) override {
    return sample_state(state_, points);
  }

  std::vector<double> interpolate(Item item, int component,
                                  std::vector<Vec3> const& points) override {
    return interpolate_quantity(state_, item, component, points);
  }

  std::vector<Throughput> throughputs() override { return sample_throughputs(state_); }

  void set_gauges(std::vector<Gauge> const& gauges) override { gauges_.set(gauges); }
  std::vector<Gauge> gauges() const override { return gauges_.get(); }
  void gather_at_gauges([[maybe_unused]] double time) override {
    // A flow with derivatives has no statistics.
    if constexpr (!is_dual<T>) gauges_.gather(state_, time);
  }

  std::vector<TracerReading> tracers(int seeding) const override {
    for (auto const& model : state_.blocks.front().models) {
      if (auto readings = model->tracers(seeding)) return std::move(*readings);
    }
    return {};
  }

  double scalar_offset(int scalar) override {
    return model_field(state_, state_.base(), {Quantity::scalar, scalar}, 0, Region<D>{})
        .value()
        .offset;
  }

 private:
  FlowState<T, D, H> state_;
  Gauges<T, D> gauges_;
};

}  // namespace nuphar::detail
