#pragma once

#include <deque>

#include "models/scalars.hpp"
#include "models/statistics.hpp"
#include "models/turbulence.hpp"

namespace nuphar::detail {

template <class T, int D>
class AllModels final : public Models<T, D> {
 public:
  AllModels(ModelContext<T, D> const& context, Band<T, D> const& band) : context_(context) {
    Setup const& setup = context.setup;
    driven_ = context.bodies.moves() || setup.acceleration.uses(Op::t) ||
              std::ranges::any_of(setup.sides,
                                  [](Side const& side) { return side.velocity.uses(Op::t); });
    if (setup.turbulence) turbulence_.emplace(setup).update(context.u, band);
    for (CarriedScalar const& settings : setup.scalars)
      scalars_.emplace_back(context, settings).start(band);
    if (setup.statistics_start) statistics_.emplace(setup, scalar_fields());
  }

  bool gathers(double t) const override {
    return statistics_ && t > *context_.setup.statistics_start;
  }
  void gather(FlowView<T, D> const& flow, double t) override { statistics_->gather(flow, t); }

  void add_forces(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau,
                  Band<T, D> const& band) const override {
    if (turbulence_) turbulence_->add_stress(u, next, tau);
    for (auto const& scalar : scalars_) scalar.add_buoyancy(next, tau, band);
  }

  void between_stages(double t, double dt, double speed, Band<T, D> const& band) override {
    if (turbulence_) turbulence_->update(context_.predicted, band);
    if (scalars_.empty()) return;
    // In a flow that nothing drives in time and whose speed has settled, a margin spares a pass.
    bool const settled = !driven_ && abs(speed - std::exchange(last_speed_, speed)) < 0.01 * speed;
    speed = settled ? 1.05 * speed
                    : max(speed, largest_outgoing_speed(resized<D>(context_.setup.grid),
                                                        context_.predicted));
    for (auto& scalar : scalars_) scalar.advance(t, dt, speed, band, mixing());
  }

  void after_step(Band<T, D> const& band, Diagnostics& diagnostics) override {
    if (turbulence_) {
      turbulence_->update(context_.u, band);
      diagnostics.eddy_viscosity = turbulence_->largest();
      diagnostics.dissipation += turbulence_->dissipation(context_.u);
    }
    for (auto& scalar : scalars_) scalar.diagnose(band, mixing(), diagnostics);
  }

  void check_scalars() const override {
    for (auto const& scalar : scalars_) scalar.require_finite();
  }

  void serialize(Archive& archive, Band<T, D> const& band) override {
    if (!scalars_.empty()) archive.record("flow/settled_speed", last_speed_);
    for (auto& scalar : scalars_) scalar.serialize(archive);
    if (statistics_) statistics_->serialize(archive);
    if (turbulence_ && archive.reads()) turbulence_->update(context_.u, band);
  }

  Field<T, D> field(Item item, int component, FlowView<T, D> const& flow,
                    Region<D> const& cells) const override {
    if (item.quantity == Quantity::scalar) return scalars_[item.scalar].values();
    if (item.quantity == Quantity::eddy_viscosity) return turbulence_->viscosity();
    statistics_->write(item, component, flow, cells, context_.scratch[0]);
    return context_.scratch[0];
  }

 private:
  std::vector<Field<T, D>> scalar_fields() const {
    std::vector<Field<T, D>> fields;
    for (auto const& scalar : scalars_) fields.push_back(scalar.values());
    return fields;
  }

  Mixing<T, D> mixing() const {
    if (!turbulence_) return {};
    double const share = 1 / context_.setup.turbulence->prandtl;
    return {turbulence_->viscosity(), T(share), share * turbulence_->largest()};
  }

  ModelContext<T, D> context_;
  bool driven_ = false;
  double last_speed_ = 0;
  std::optional<EddyViscosity<T, D>> turbulence_;
  std::deque<ScalarField<T, D>> scalars_;
  std::optional<Statistics<T, D>> statistics_;
};

template <class T, int D>
std::unique_ptr<Models<T, D>> make_models(ModelContext<T, D> const& context,
                                          Band<T, D> const& band) {
  return std::make_unique<AllModels<T, D>>(context, band);
}

}  // namespace nuphar::detail
