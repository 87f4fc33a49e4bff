// Incompressible flow by Heun's method, with a projection after each of its two stages.
#pragma once

#include "nuphar/body/bodies.hpp"
#include "nuphar/flow/boundaries.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/momentum.hpp"
#include "nuphar/flow/projection.hpp"
#include "nuphar/flow/sampling.hpp"
#include "nuphar/flow/walls.hpp"

namespace nuphar::detail {

template <class T, int D>
void evaluate(Grid<D> const& grid, Formula3 const& formulas, FaceField<T, D> const& u) {
  ProgramStore store;
  auto const programs = store.add(formulas);
  assign(
      "initial velocity", grid.cells(), u, KOKKOS_LAMBDA(Index<D> I) {
        return vec<D>([&](auto j) { return T(programs[j](resized<3>(grid.face(I, j)), 0)); });
      });
  fence();
}

template <class T, int D>
class Flow final : public AnyFlow {
 public:
  Flow(Setup const& setup, double first_step)
      : setup_(setup),
        grid_(resized<D>(setup.grid)),
        time_(setup.time.start),
        u_("velocity", grid_),
        predicted_("predicted velocity", grid_),
        p1_("pressure", grid_),
        p2_("pressure", grid_),
        bodies_(setup.grid, setup.bodies, time_),
        forcing_(setup),
        boundaries_(setup),
        projection_(grid_, boundaries_.outflows()),
        walls_(setup, projection_.box()) {
    start_velocity();
    start_pressure(first_step);
    measure(0);
  }

  void advance(double t) override {
    double const before = std::exchange(time_, t);
    T const dt = T(t - before);
    if (bodies_.moves()) place_bodies(before);
    int cycles = take({true, dt, u_, predicted_, p2_}, p1_, before);
    cycles += take({false, dt, predicted_, u_, p1_}, p2_, t);
    measure(cycles);
  }

  Diagnostics const& diagnostics() const override { return diagnostics_; }

  std::vector<double> sample(Quantity quantity, Region<3> const& cells) override {
    Region<D> const own{resized<D>(cells.lower), resized<D>(cells.upper)};
    return sample_cells(sampler(), quantity, own, samples_);
  }

  std::vector<Reading> sample(std::vector<Vec3> const& points) override {
    boundaries_.fill_ghosts(u_, walls_.band().open, time_, Extrapolation::line);
    auto readings = sample_points(sampler(), points);
    boundaries_.fill_ghosts(u_, walls_.band().open, time_);
    return readings;
  }

 private:
  /// Takes a stage whose input holds at time t. Each stage has a pressure of its own, which changes
  /// little from step to step and so starts the next solve well. Gives the multigrid cycles.
  int take(Stage<T, D> const& stage, Field<T, D> const& p, double t) {
    auto const& g = forcing_.at(t);
    update_momentum<T, D>(setup_, {u_, stage.u, stage.next, T(0.5), stage.tau(), g.uniform});
    forcing_.add_field(stage.next, stage.tau());
    boundaries_.hold(stage.next, time_);
    walls_.apply(stage, g);
    if (setup_.acceleration.uses(Op::t)) hold_pressure(p, t);
    int const cycles = project(stage.next, p, stage.tau());
    boundaries_.fill_ghosts(stage.next, walls_.band().open, time_);
    return cycles;
  }

  int project(FaceField<T, D> const& u, Field<T, D> const& p, T tau) {
    auto const& speed = setup_.reference_velocity;
    SolveReport const report = projection_.project(
        u, p, tau,
        speed ? Tolerance{0, setup_.tolerance * *speed} : Tolerance{setup_.tolerance, 0});
    require_convergence(report);
    if (std::abs(report.imbalance) > report.scale / 2) require_balance(boundaries_.inflow(u));
    return report.cycles;
  }

  void hold_pressure(Field<T, D> const& p, double t) const {
    boundaries_.hold_pressure(p, setup_.acceleration(setup_.grid.middle(), t));
  }

  void place_bodies(double since) {
    bodies_.move_to(time_, since);
    walls_.measure(bodies_.scene());
    projection_.set_openness(walls_.band().open);
  }

  void start_velocity() {
    place_bodies(time_);
    evaluate(grid_, setup_.initial_velocity, u_);
    boundaries_.hold(u_, time_);
    walls_.blend(u_, false);
    // The first potential may be large, and the second pass takes out its round-off.
    for (int pass = 0; pass < 2; ++pass) {
      project(u_, p1_, 1);
      p1_.fill(0);
    }
    boundaries_.fill_ghosts(u_, walls_.band().open, time_);
  }

  /// The pressure at the start is the one that projects the velocity's rate of change. Bodies and
  /// sides count with their mean over the first step, which is finite even if they start at a jolt.
  void start_pressure(double dt) {
    bodies_.move_to(time_, time_ + dt);
    for (auto const& p : {p1_, p2_}) {
      update_momentum<T, D>(setup_, {u_, u_, predicted_, 0, 1, forcing_.at(time_).uniform});
      forcing_.add_field(predicted_, 1);
      boundaries_.hold(predicted_, time_, dt);
      walls_.blend(predicted_, true);
      hold_pressure(p, time_);
      require_convergence(projection_.project(predicted_, p, 1, {setup_.tolerance, 0}));
    }
  }

  void measure(int cycles) {
    level_.reset();
    diagnostics_ = diagnose(grid_, u_, setup_.viscosity);
    diagnostics_.pressure_cycles = cycles;
    if (bodies_.size() == 0) return;
    if (bodies_.moves()) discount_solid(grid_, u_, walls_.band(), diagnostics_);
    double const level = (projection_.level(p1_) + projection_.level(p2_)) / 2;
    for (int body = 0; body < bodies_.size(); ++body) {
      diagnostics_.loads.push_back(walls_.load(body, p1_, p2_, level));
    }
  }

  Sampler<T, D> sampler() {
    if (!level_) level_ = projection_.level(p2_);
    return {grid_, u_, p2_, walls_.band().open, bodies_.scene(), *level_, setup_.density};
  }

  Setup setup_;
  Grid<D> grid_;
  double time_;
  FaceField<T, D> u_;
  FaceField<T, D> predicted_;
  Field<T, D> p1_;
  Field<T, D> p2_;
  Bodies bodies_;
  Forcing<T, D> forcing_;
  Boundaries<T, D> boundaries_;
  Projection<T, D> projection_;
  Walls<T, D> walls_;
  Diagnostics diagnostics_;
  std::optional<double> level_;  ///< Of p2_, once output has asked for it.
  Buffer<double> samples_;
};

template <class T, int D>
std::unique_ptr<AnyFlow> make_flow(Setup const& setup, double first_step) {
  return std::make_unique<Flow<T, D>>(setup, first_step);
}

}  // namespace nuphar::detail
