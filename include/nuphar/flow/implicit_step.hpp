// A time step with implicit diffusion, by the backward differentiation formula of second order:
//
//   u = start + memory * (the last step's change) + tau (f(u) - grad p),   div u = 0.
//
// Each pass computes what the iterate lacks of that equation, lets diffusion and the walls'
// friction answer it, and projects the result. A steady state thus does not depend on the step.
// docs/method.md has more.
#pragma once

#include "nuphar/flow/step.hpp"

namespace nuphar::detail {

template <class T, int D, class H>
void allocate_implicit_fields(Block<T, D, H>& block) {
  if (block.implicit) return;
  bool const remembers = !block.problem.setup.seeks_steady;
  block.implicit = ImplicitFields<T, D>{
      {"velocity's change", block.grid},
      remembers ? FaceField<T, D>("velocity's change", block.grid) : FaceField<T, D>(),
      TileSet<D>(block.walls.band().measured)};
}

template <class T, int D, class H>
class ImplicitStep {
 public:
  ImplicitStep(FlowState<T, D, H>& flow, double end)
      : flow_(flow), setup_(flow.problem.setup), begin_(flow.time), end_(end), dt_(end - begin_) {
    // With no step to go on from, or none that matters, this is the backward Euler method.
    double const last = setup_.seeks_steady ? 0 : flow.last_implicit_step;
    double const share = last > 0 ? (dt_ + last) / (2 * dt_ + last) : 1;
    times_ = {share * dt_, last > 0 ? (1 - share) * dt_ / last : 0};
  }

  void take() {
    start_step(flow_, end_);
    for (auto& block : flow_.blocks) {
      allocate_implicit_fields(block);
      copy_faces(block.grid, block.u, block.predicted);
    }
    converge();
    advance_models(flow_, begin_);
    // One pass is stable where diffusion outweighs convection, and a steady state needs no more.
    bool const damped = square(flow_.diagnostics.outgoing_speed) * dt_ < 1.01 * setup_.viscosity;
    if (!(setup_.seeks_steady && damped)) converge();
    auto const viscous = operations();
    int number = 0;
    for (auto const& block : flow_.blocks) {
      viscous.finish(number++, block.u);
      copy_pressure(block);
    }
    flow_.last_implicit_step = dt_;
    finish_step(flow_, begin_, cycles_, report_);
  }

 private:
  /// The passes end when one changes the velocity by this share of what the step's first did.
  static constexpr double enough = 3e-3;
  static constexpr int most_passes = 30;

  /// The stage whose result is the iterate.
  StageOn<T, D, H> iterate(
      Field<T, D> Block<T, D, H>::*pressure = &Block<T, D, H>::pressure) const {
    return [this, pressure](Block<T, D, H> const& block) {
      return Stage<T, D>{
          .next = block.predicted, .end = end_, .pressure = block.*pressure, .span = T(times_.tau)};
    };
  }

  /// The stage whose result is the residual.
  Stage<T, D> residual(Block<T, D, H> const& block) const {
    return {.first = passes_ == 0,
            .dt = T(dt_),
            .u = block.predicted,
            .time = end_,
            .next = block.implicit.value().change,
            .end = end_,
            .known_pressure = block.pressure,
            .pressure = block.pressure,
            .span = T(times_.tau)};
  }

  ViscousPass<T, D> operations() const { return {parts_of(flow_, iterate()), times_}; }

  /// Renews the walls' friction and the mobility. That holds for a step that is rounded down to a
  /// power of 2^(1/4), and so lasts while the steps vary a little.
  void weigh() {
    double const step = std::exp2(floor(4 * std::log2(times_.tau)) / 4);
    bool const varies = setup_.has_own_viscosity;
    bool stale = varies || (passes_ == 0 && flow_.bodies.moves());
    for (auto const& block : flow_.blocks) {
      block.walls.renew_friction(block.predicted);
      stale = stale || block.implicit.value().mobility_step != step;
    }
    if (stale) operations().weigh_projection(step);
    renew_inertance(flow_, step, varies, [&](auto const& block) { return residual(block); });
  }

  void converge() {
    weigh();
    bool done = false;
    for (int pass = 1; !done; ++pass, ++passes_) {
      impose_conditions();
      form_residual();
      double const change = operations().correct();
      if (passes_ == 0) first_change_ = change;
      double const noise = 10 * setup_.pressure_tolerance() * flow_.diagnostics.outgoing_speed;
      // On the way to a steady state, the next step is as good as another pass.
      done = setup_.seeks_steady || pass == most_passes ||
             !(change > max(enough * first_change_, noise));
      // Scalars need a velocity without divergence. Otherwise only the last pass has to leave one.
      project_iterate(done && !(setup_.seeks_steady && setup_.scalars.empty()));
    }
  }

  void impose_conditions() {
    open_ports(flow_, {.progress = 1, .tau = times_.tau, .time = end_});
    for (auto const& block : flow_.blocks) block.boundaries.impose(block.predicted, end_);
    operations().hold_solids();
    pin_ports(flow_, iterate());
    fill_ghosts(flow_, iterate());
  }

  void form_residual() {
    auto const viscous = operations();
    int number = 0;
    for (auto& block : flow_.blocks) {
      Stage<T, D> const stage = residual(block);
      auto const source = source_term(block, stage.u, end_, block.pressure);
      accelerate(block,
                 {.base = stage.u,
                  .u = stage.u,
                  .next = stage.next,
                  .mix = 0,
                  .tau = stage.tau(),
                  .g = block.forcing.at(end_).uniform},
                 source);
      with_scheme(flow_.problem, [&](auto const& scheme) { block.walls.convect(stage, scheme); });
      apply_sides(block, stage);
      viscous.subtract_inertia(number++, block.u);
      block.walls.resist(stage, block.forcing.latest(), source);
    }
  }

  void project_iterate(bool fully) {
    std::vector<Field<T, D>> changes;
    for (auto const& block : flow_.blocks) {
      block.predictor_pressure.fill(0);
      changes.push_back(block.predictor_pressure);
    }
    report_ = project(flow_, iterate(&Block<T, D, H>::predictor_pressure), fully ? 0 : 0.05);
    cycles_ += report_.cycles;
    operations().add_pressure(changes);
    observe_ports(flow_, iterate());
  }

  FlowState<T, D, H>& flow_;
  Setup const& setup_;
  double begin_;
  double end_;
  double dt_;
  ImplicitTimes times_{};
  int passes_ = 0;
  int cycles_ = 0;
  double first_change_ = 0;
  SolveReport report_;
};

}  // namespace nuphar::detail
