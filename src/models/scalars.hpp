// The model that carries all of a case's scalars with the flow. That of the base grid starts and
// advances them on all blocks.
#pragma once

#include <deque>

#include "models/carried_scalar.hpp"
#include "models/turbulence.hpp"

namespace nuphar::detail {

template <class T, int D>
class Scalars final : public Model<T, D> {
 public:
  /// `eddies` is null in a flow without a turbulence model.
  Scalars(ModelInputs<T, D> const& inputs, EddyViscosity<T, D> const* eddies)
      : inputs_(inputs), eddies_(eddies) {
    Setup const& setup = inputs.setup;
    driven_ = inputs.bodies.moves() || !setup.ports.empty() ||
              setup.diffusion != Diffusion::explicitly || setup.acceleration.uses(Op::t) ||
              std::ranges::any_of(setup.sides, [](Side const& side) {
                return side.velocity.uses(Op::t) || side.pressure;
              });
    for (int n = 0; n < std::ssize(setup.scalars); ++n) scalars_.emplace_back(inputs, n);
  }

  void start() override {
    if (!leads()) return;
    for (auto const& scalar : on_all_blocks()) scalar.start();
    for (Scalars* const own : all_models()) own->show_to_views();
  }

  void renew(Band<T, D> const& band) override {
    for (auto& scalar : scalars_) scalar.prepare_gains(band, true);
  }

  void boxes_moved() override {
    if (!leads()) return;
    for (auto const& scalar : on_all_blocks()) scalar.settle();
  }

  std::vector<StoredScalar<T, D> const*> stored() const {
    std::vector<StoredScalar<T, D> const*> all;
    all.reserve(scalars_.size());
    for (auto const& scalar : scalars_) all.push_back(&scalar.stored());
    return all;
  }

  void add_forces(FaceField<T, D> const& /*u*/, FaceField<T, D> const& next, T tau,
                  Band<T, D> const& band) const override {
    for (auto const& scalar : scalars_) scalar.add_buoyancy(next, tau, band);
  }

  void add_side_pressure(Field<T, D> const& p, Band<T, D> const& band) override {
    if (!inputs_.setup.has_open_side()) return;
    for (auto& scalar : leads() ? scalars_ : all_models()[0]->scalars_) {
      if (leads())
        scalar.ambient().update_pressure(scalar.stored().values, scalar.stored().offset, band);
      scalar.ambient().add_pressure(inputs_.patch, p);
    }
  }

  void between_stages(double t, double dt, double speed, Band<T, D> const& /*band*/) override {
    if (!leads()) return;
    auto const models = all_models();
    auto const each_source = [&](auto const& visit) {
      for (Scalars* const own : models) {
        for (auto& scalar : own->scalars_) visit(scalar.source(), own->inputs_);
      }
    };
    // The scalars need the largest speed of the whole step. If nothing drives the flow in time and
    // its speed has settled, a margin of 5% takes the place of a pass over the predicted velocity.
    bool const settled = !driven_ && abs(speed - std::exchange(last_speed_, speed)) < 0.01 * speed;
    double carried = (settled ? 1.05 * speed : speed) * dt / inputs_.setup.finest_spacing();
    for (std::size_t n = 0; n < models.size() && !settled; ++n) {
      auto const& own = models[n]->inputs_;
      carried =
          max(carried, largest_outgoing_speed(own.grid, own.predicted) * dt / own.grid.spacing);
    }
    // A program's sources may couple the scalars, so all of them must see the same two states.
    auto const scalars = on_all_blocks();
    each_source(
        [&](auto& source, auto const& own) { source.evaluate_early(own.view(own.u, t - dt)); });
    for (auto const& scalar : scalars) scalar.advance(t, dt, carried);
    for (Scalars* const own : models) own->show_to_views();
    each_source(
        [&](auto& source, auto const& own) { source.evaluate_late(own.view(own.predicted, t)); });
    for (auto const& scalar : scalars) scalar.correct_source();
  }

  void after_step(Band<T, D> const& band, Diagnostics& diagnostics) override {
    for (auto& scalar : scalars_) scalar.diagnose(band, mixing(), diagnostics);
  }

  void set_scalar(int scalar, Field<double, D> const& values) override {
    on_all_blocks()[scalar].set(values);
    for (Scalars* const own : all_models()) own->show_to_views();
  }

  void require_finite() const override {
    for (auto const& scalar : scalars_) scalar.require_finite();
  }

  void serialize(Archive& archive, Band<T, D> const& /*band*/) override {
    archive.record("flow/settled_speed", last_speed_);
    for (auto& scalar : scalars_) scalar.serialize(archive);
    show_to_views();
  }

  std::optional<ModelField<T, D>> field(Item item, int /*component*/,
                                        FlowView<T, D> const& /*flow*/,
                                        Region<D> const& /*cells*/) const override {
    if (item.quantity != Quantity::scalar) return {};
    auto const& scalar = scalars_[item.scalar].stored();
    return ModelField<T, D>{scalar.values, scalar.offset};
  }

 private:
  bool leads() const { return inputs_.patch.level == 0; }

  static Scalars* model_of(BlockView<T, D> const& block) {
    Scalars* found = nullptr;
    for (auto model = block.models.begin(); found == nullptr; ++model)
      found = dynamic_cast<Scalars*>(model->get());
    return found;
  }

  std::vector<Scalars*> all_models() const {
    std::vector<Scalars*> all;
    for (auto const& block : inputs_.blocks()) all.push_back(model_of(block));
    return all;
  }

  std::vector<CarriedScalarField<T, D>> on_all_blocks() const {
    auto const blocks = inputs_.blocks();
    std::vector<CarriedScalarField<T, D>> all;
    for (std::size_t n = 0; n < scalars_.size(); ++n) {
      std::vector<ScalarOnBlock<T, D>> parts;
      parts.reserve(blocks.size());
      for (auto const& block : blocks)
        parts.push_back({model_of(block)->scalars_[n], block.band, model_of(block)->mixing(),
                         block.walls_on_borders});
      all.emplace_back(std::move(parts));
    }
    return all;
  }

  /// Tells the flow's views where the scalars are, and again whenever an offset has moved.
  void show_to_views() {
    std::vector<ScalarEntry> entries;
    entries.reserve(scalars_.size());
    for (auto const& scalar : scalars_)
      entries.push_back({raw_field(scalar.stored().values), scalar.stored().offset});
    if (std::ranges::equal(entries, shown_, {}, &ScalarEntry::offset, &ScalarEntry::offset)) return;
    shown_ = entries;
    upload(entries_, "scalars", shown_);
    inputs_.scalars = {entries_.data(), static_cast<int>(shown_.size())};
  }

  Mixing<T, D> mixing() const {
    if (eddies_ == nullptr) return {};
    double const share = 1 / inputs_.setup.turbulence->prandtl;
    return {.viscosity = eddies_->viscosity(),
            .share = T(share),
            .largest = share * eddies_->largest()};
  }

  ModelInputs<T, D> inputs_;
  EddyViscosity<T, D> const* eddies_;
  bool driven_ = false;  ///< Whether a body, a side or the acceleration changes in time.
  double last_speed_ = 0;
  std::deque<ScalarField<T, D>> scalars_;
  std::vector<ScalarEntry> shown_;
  Buffer<ScalarEntry> entries_;
};

}  // namespace nuphar::detail
