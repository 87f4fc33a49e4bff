// Incompressible flow by Heun's method, with a projection after each of its two stages.
#pragma once

#include "nuphar/flow/boundaries.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/hooks.hpp"
#include "nuphar/flow/initial.hpp"
#include "nuphar/flow/models.hpp"
#include "nuphar/flow/momentum.hpp"
#include "nuphar/flow/projection.hpp"
#include "nuphar/flow/sampling.hpp"
#include "nuphar/immersed/scene_store.hpp"
#include "nuphar/immersed/walls.hpp"
#include "nuphar/motion/body_system.hpp"

namespace nuphar::detail {

/// T is float, double or a Dual of either.
template <class T, int D, class H = Hooks<T>>
class Flow final : public FlowOf<T, D> {
 public:
  explicit Flow(Start const& start, H const& hooks = {})
      : setup_(start.setup),
        hooks_(hooks),
        grid_(resized<D>(setup_.grid)),
        viscosity_(hooks.viscosity.value_or(T(Real<T>(setup_.viscosity)))),
        time_(setup_.time.start),
        u_("velocity", grid_),
        predicted_("predicted velocity", grid_),
        p1_("pressure", grid_),
        p2_("pressure", grid_),
        bodies_(setup_.grid, D, setup_.bodies, start.survey.bodies, setup_.surroundings(), time_,
                start.first_step),
        scene_(bodies_.arrangement()),
        poses_(hooks.motions),
        forcing_(setup_),
        boundaries_(setup_, hooks.sides),
        projection_(grid_, boundaries_.outflows(), bodies_.moves() ? start.survey.band_tiles : 0),
        walls_(grid_, viscosity_, projection_.box()) {
    double const dt = start.first_step;
    if (bodies_.has_free_bodies()) measure_added_mass(dt);
    place_bodies(time_ + dt);
    start_velocity();
    if (setup_.has_models()) start_models();
    start_pressure(dt);
    if (bodies_.has_free_bodies()) {
      bodies_.release(dt, diagnostics_.loads);
      place_bodies(time_ + dt);
      start_pressure(dt);
    }
    if constexpr (!std::is_same_v<decltype(H::sources), End>) {
      diagnostics_.source = largest_source(grid_, source_for(u_, time_, p2_));
    }
  }

  void advance(double t) override {
    if (models_ && models_->gathers(t)) models_->gather(view(), t);
    double const before = std::exchange(time_, t);
    auto const dt = Real<T>(t - before);
    if (bodies_.moves()) {
      bodies_.advance(t, diagnostics_.loads);
      place_bodies(before);
    }
    int cycles = take({true, dt, u_, predicted_, p2_}, p1_, before);
    if (models_) models_->between_stages(t, t - before, diagnostics_.outgoing_speed, walls_.band());
    cycles += take({false, dt, predicted_, u_, p1_}, p2_, t);
    measure(cycles);
  }

  Diagnostics const& diagnostics() const override { return diagnostics_; }
  LoadOf<Wide<T>> const& load(int body) const override { return loads_.at(body); }

  FlowView<T, D> view() override {
    if (!level_) level_ = projection_.level(p2_, p2_);
    return view_of(u_, time_, p2_, *level_);
  }

  BodySystem const& bodies() const override { return bodies_; }
  Vec3 fastest_place() const override { return detail::fastest_place(grid_, u_, predicted_); }

  void check_scalars() const override {
    if (models_) models_->check_scalars();
  }

  void serialize(Archive& archive) override {
    archive.field("flow/velocity", raw_field(u_));
    archive.field("flow/first_pressure", raw_field(p1_));
    archive.field("flow/pressure", raw_field(p2_));
    archive.record("flow/diagnostics", diagnostics_);
    archive.record("flow/bodies", time_, placed_since_, bodies_, loads_);
    projection_.serialize(archive);
    if (archive.reads()) {
      level_.reset();
      if (bodies_.moves()) place_bodies(placed_since_);
    }
    if (models_) models_->serialize(archive, walls_.band());
  }

  void prepare_samples() override { view(); }

  std::vector<double> sample(Item item, Region<3> const& cells) override {
    if (item.quantity == Quantity::distance) return sample_distance(scene(), cells);
    if (item.quantity < Quantity::eddy_viscosity)
      return sample_cells(view(), walls_.band().dilatation, item.quantity, cells);
    int const count = item.components();
    std::vector<double> numbers(count * cells.size());
    if (item.quantity == Quantity::eddy_viscosity && !setup_.turbulence) return numbers;
    for (int k = 0; k < count; ++k) {
      auto const values =
          to_vector(resized<D>(cells), models_->field(item, k, view(), resized<D>(cells)));
      for (std::size_t n = 0; n < values.size(); ++n) numbers[n * count + k] = value_of(values[n]);
    }
    return numbers;
  }

  std::vector<double> interpolate(Item item, int component,
                                  std::vector<Vec3> const& points) override {
    auto const field = models_->field(item, component, view(), grid_.cells());
    if (item.quantity != Quantity::scalar) exchange_ghosts(grid_, field, 1);
    return sample_points(view(), field, points);
  }

  std::vector<double> sample_custom(int field, Region<3> const& cells) override {
    return sample_closure(view(), hooks_.fields, field, cells);
  }

  std::vector<Reading> sample(std::vector<Vec3> const& points) override {
    boundaries_.fill_ghosts(u_, walls_.band(), time_, Extrapolation::line);
    auto readings = sample_points(view(), points);
    boundaries_.fill_ghosts(u_, walls_.band(), time_);
    return readings;
  }

 private:
  /// Takes a stage whose input holds at time t. Each stage has a pressure of its own, which changes
  /// little from step to step and so starts the next solve well. Gives the multigrid cycles.
  int take(Stage<T, D> const& stage, Field<T, D> const& p, double t) {
    auto const& g = forcing_.at(t);
    auto const source = source_for(stage.u, t, stage.known_pressure);
    update({u_, stage.u, stage.next, 0.5, stage.tau(), g.uniform}, source);
    boundaries_.hold(stage.next, time_);
    walls_.apply(stage, g, source);
    if (setup_.acceleration.uses(Op::t)) hold_pressure(p, t);
    int const cycles = project(stage.next, p, stage.tau());
    boundaries_.fill_ghosts(stage.next, walls_.band(), time_);
    return cycles;
  }

  void update(MomentumUpdate<T, D> const& terms, auto const& source) {
    if constexpr (std::is_same_v<decltype(H::limiters), End>) {
      update_momentum(grid_, viscosity_, terms, source, setup_.convection);
    } else {
      update_momentum(grid_, viscosity_, terms, source, hooks_.limiters.closure);
    }
    forcing_.add_field(terms.next, terms.tau);
    if (models_) models_->add_forces(terms.u, terms.next, terms.tau, walls_.band());
  }

  int project(FaceField<T, D> const& u, Field<T, D> const& p, Real<T> tau) {
    SolveReport const report =
        projection_.project(u, p, tau, setup_.pressure_tolerance(), setup_.reference_velocity,
                            walls_.band().dilatation);
    require_convergence(report);
    if (abs(report.imbalance) > report.scale / 2) require_balance(boundaries_.inflow(u));
    return report.cycles;
  }

  void hold_pressure(Field<T, D> const& p, double t) const {
    boundaries_.hold_pressure(p, setup_.acceleration(setup_.grid.middle(), t));
  }

  auto scene() const {
    return scene_.scene(CustomShapes<Wide<T>, D, decltype(H::shapes)>{hooks_.shapes});
  }

  /// Measures the bodies where they are now, with their accelerations since the time `since`.
  void place_bodies(double since, bool rigid = false) {
    placed_since_ = since;
    if (int const count = static_cast<int>(setup_.bodies.size()); count > 0) {
      scene_.update();
      poses_.set(bodies_.poses(), {{time_, since}});
      walls_.measure(
          bodies_.arrangement(), count, scene(), poses_.data(),
          rigid ? BandNeeds{}
                : BandNeeds{bodies_.deforms(), bodies_.dilates(), since, !setup_.scalars.empty()});
    }
    projection_.set_openness(walls_.band().open);
  }

  /// Takes half a step from rest for each way that free bodies can move. All fields are still zero.
  void measure_added_mass(double dt) {
    if constexpr (is_dual<T>) {
      throw KeyError("body",
                     "free bodies carry no derivatives. Prescribe their motion, or run "
                     "without Dual numbers.");
    } else {
      place_bodies(time_, true);
      bodies_.measure_added_mass(dt, [&](std::vector<Pose> const& poses) {
        poses_.set(poses);
        walls_.apply({true, T(dt), u_, predicted_, p2_}, {}, SourceTerm<T, D, End>{view(), {}});
        projection_.project(predicted_, p1_, T(dt), 1e-4, {});
        auto loads = walls_.loads(p1_, p2_, projection_.level(p1_, p2_), 2 * setup_.density);
        predicted_.fill(0);
        p1_.fill(0);
        return loads;
      });
      walls_.forget_drag();
    }
  }

  FlowView<T, D> view_of(FaceField<T, D> const& u, double t, Field<T, D> const& p,
                         Wide<T> const& level) const {
    return {grid_, u, t, p, level, setup_.density * grid_.spacing, walls_.band().open};
  }

  SourceTerm<T, D, decltype(H::sources)> source_for(FaceField<T, D> const& u, double t,
                                                    Field<T, D> const& p) const {
    return {view_of(u, t, p, 0), hooks_.sources};
  }

  void start_velocity() {
    set_initial_velocity(setup_, u_);
    boundaries_.hold(u_, time_);
    walls_.blend(u_, false);
    // The first potential may be large, and the second pass takes out its round-off.
    for (int pass = 0; pass < 2; ++pass) {
      project(u_, p1_, 1);
      p1_.fill(0);
    }
    boundaries_.fill_ghosts(u_, walls_.band(), time_);
  }

  void start_models() {
    if constexpr (is_dual<T>) {
      throw Error(Error::Kind::bad_input,
                  "scalars, turbulence and statistics carry no derivatives. Take them out of the "
                  "case, or run without Dual numbers.");
    } else {
      models_ = make_models<T, D>({setup_, bodies_, u_, predicted_, projection_.scratch()},
                                  walls_.band());
    }
  }

  /// The pressure at the start is the one that projects the velocity's rate of change. Bodies and
  /// sides count with their mean over the first step, which is finite even if they start at a jolt.
  void start_pressure(double dt) {
    for (auto const& p : {p1_, p2_}) {
      update({u_, u_, predicted_, 0, 1, forcing_.at(time_).uniform}, source_for(u_, time_, p));
      boundaries_.hold(predicted_, time_, dt);
      walls_.blend(predicted_, true);
      hold_pressure(p, time_);
      require_convergence(projection_.project(predicted_, p, 1, setup_.pressure_tolerance(), {}));
    }
    measure(0);
  }

  void measure(int cycles) {
    level_.reset();
    diagnostics_ = diagnose(grid_, u_, value_of(viscosity_));
    diagnostics_.pressure_cycles = cycles;
    if (models_) models_->after_step(walls_.band(), diagnostics_);
    if (setup_.bodies.empty()) return;
    if (bodies_.moves()) discount_solid(grid_, u_, walls_.band(), diagnostics_);
    if (bodies_.dilates()) discount_dilatation(grid_, u_, walls_.band().dilatation, diagnostics_);
    loads_ = walls_.loads(p1_, p2_, projection_.level(p1_, p2_), setup_.density);

    for (auto const& l : loads_) {
      diagnostics_.loads.push_back({values_of(l.force), values_of(l.moment),
                                    values_of(l.pressure_force), values_of(l.pressure_moment)});
    }
  }

  Setup const& setup_;
  H hooks_;
  Grid<D> grid_;
  T viscosity_;
  double time_;
  double placed_since_ = 0;
  FaceField<T, D> u_;
  FaceField<T, D> predicted_;
  Field<T, D> p1_;
  Field<T, D> p2_;
  BodySystem bodies_;
  SceneStore scene_;
  PoseStore<Wide<T>> poses_;
  Forcing<Real<T>, D> forcing_;
  Boundaries<T, D, decltype(H::sides)> boundaries_;
  Projection<T, D> projection_;
  Walls<T, D> walls_;
  std::unique_ptr<Models<T, D>> models_;
  Diagnostics diagnostics_;
  std::vector<LoadOf<Wide<T>>> loads_;
  std::optional<Wide<T>> level_;  ///< Of p2_, once output has asked for it.
};

}  // namespace nuphar::detail
