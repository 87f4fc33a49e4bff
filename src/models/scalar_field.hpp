// A scalar that the flow carries, with its walls, its source and its buoyancy.
#pragma once

#include "models/conservation.hpp"
#include "models/side_ghosts.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/grid/region_sums.hpp"

namespace nuphar::detail {

/// Ghosts hold a side's own value. Its weight of 2 allows for that being only half a cell away.
template <class T>
struct SideValues {
  Vec<FixedValue, 6> sides;
  double time;

  NUPHAR_INLINE T operator()(int side, Vec3 const& x, T next_to_it) const {
    return sides[side].fixed ? T(sides[side].value(x, time)) : next_to_it;
  }
};

/// Where a stage's result goes. The last one is drawn back by a share towards the step's start.
template <class T, int D>
struct StageEnd {
  Field<T, D> out;
  T share;

  NUPHAR_INLINE T operator()(Index<D> const& I, T value) const {
    return value + share * (out(I) - value);
  }
};

template <class T, int D>
class ScalarField {
 public:
  ScalarField(ModelInputs<T, D> const& inputs, CarriedScalar const& settings)
      : inputs_(inputs),
        settings_(settings),
        grid_(inputs.grid),
        c_(settings.name, grid_),
        source_(store_.add(settings.source)),
        time_(inputs.setup.time.start) {
    for (auto const& [side, value] : settings.on_sides) {
      sides_[side] = {true, store_.add(value)};
      fixed_[side / 2][side % 2] = true;
    }
    std::vector<FixedValue> bodies(inputs.setup.bodies.size());
    for (auto const& [body, value] : settings.on_bodies) bodies[body] = {true, store_.add(value)};
    upload(bodies_, "scalar", bodies);
    if (settings.source.uses_place()) source_field_ = Field<T, D>("source", grid_);
  }

  Field<T, D> const& values() const { return c_; }

  void start(Band<T, D> const& band) {
    auto const& earlier = inputs_.setup.earlier_state;
    if (!earlier || !earlier(entry("values"), raw_field(c_)))
      evaluate(store_.add(settings_.initial), c_, time_);
    if (settings_.source.uses_place()) evaluate(source_, source_field_, time_);
    Grid<D> const grid = grid_;
    auto const c = c_;
    FixedValue const* const bodies = bodies_.data();
    double const t = time_;
    for_each(
        "scalar in bodies", Inside<D>{grid.cells(), band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          Centre<T> const centre = band.centre(I);
          if (!bodies[centre.body].fixed || centre.open == 1) return;
          T const wall = T(bodies[centre.body].value(resized<3>(grid.centre(I)), t));
          c(I) = centre.open > 0 ? wall + centre.open * (c(I) - wall) : wall;
        });
    fill_side_ghosts(grid_, c_, SideValues<T>{sides_, time_});
    prepare_gains(band, true);
    if (needs_balance()) covered_ = covered(insulation(band), c_);
  }

  /// A second-order Runge-Kutta step of as many Euler stages as it takes for each to be bounded.
  void advance(double t, double dt, double speed, Band<T, D> const& band,
               Mixing<T, D> const& mixing) {
    double const h = grid_.spacing;
    double const carried = speed * dt / h;
    double const diffused = 3 * D * (settings_.diffusivity + mixing.largest) * dt / square(h);
    if (!(carried + diffused < 1e5)) blow_up("a scalar cannot follow so long a step");
    int const parts = max(static_cast<int>(std::ceil(1.7 * carried + diffused)), 1);
    T const steepness = T(carried > 0 ? min((parts - diffused) / carried - 1, 1.0) : 1);
    prepare_gains(band, inputs_.bodies.moves());
    auto const uncovered =
        needs_balance() ? covered_ - covered(insulation(band), c_) : Vec<double, 2>{};
    Field<T, D> from = c_;
    for (int k = 0; k <= parts; ++k) {
      double const now = std::lerp(time_, t, 1.0 * k / parts);
      double const then = std::lerp(time_, t, min((k + 1.0) / parts, 1.0));
      if (settings_.source.uses_place() && settings_.source.uses(Op::t))
        evaluate(source_, source_field_, now);
      StageEnd<T, D> const end{k < parts ? inputs_.scratch[k % 2] : c_,
                               k < parts ? 0 : T(1) / T(parts + 1)};
      Transport<T, D> const stage{from,
                                  k < parts ? inputs_.u : inputs_.predicted,
                                  inputs_.predicted,
                                  T(k) / T(parts),
                                  {grid_, fixed_},
                                  T(1 / h),
                                  T(settings_.diffusivity),
                                  mixing,
                                  steepness,
                                  T(dt / parts),
                                  T(settings_.source({}, now)),
                                  settings_.source.uses_place(),
                                  source_field_};
      if (mixing.share > 0 || stage.source_varies) {
        take<Needs::eddies_or_source_field>(stage, band, end);
      } else {
        settings_.on_sides.empty() ? take<Needs::nothing>(stage, band, end)
                                   : take<Needs::fixed_sides>(stage, band, end);
      }
      take_in_band({stage, insulation(band), then}, end, T(parts) / T(parts + 1));
      if (k == parts && needs_balance()) {
        exchange_ghosts(grid_, c_, 1);
        balance(insulation(band), c_, gains(band), uncovered);
        covered_ = covered(insulation(band), c_);
      }
      from = end.out;
      fill_side_ghosts(grid_, from, SideValues<T>{sides_, then});
    }
    time_ = t;
    last_step_ = dt;
    if (!inputs_.setup.has_open_side()) return;
    for (auto const& field : inputs_.scratch.values) fill_side_ghosts(grid_, field, Mirror<T>{});
  }

  void add_buoyancy(FaceField<T, D> const& next, T tau, Band<T, D> const& band) const {
    auto const c = c_;
    T const reference = T(settings_.reference);
    for (int j = 0; j < D; ++j) {
      T const factor = -tau * T(settings_.expansion * inputs_.setup.gravity[j]);
      if (factor == 0) continue;
      auto const lift = KOKKOS_LAMBDA(Index<D> I) {
        return factor * ((c(I) + c(I - delta(j))) / 2 - reference);
      };
      for_each(
          "buoyancy", Outside<D>{grid_.cells(), band.cells.tiles},
          KOKKOS_LAMBDA(Index<D> I) { next(I, j) += lift(I); });
      for_each(
          "buoyancy", Inside<D>{grid_.cells(), band.cells.tiles},
          KOKKOS_LAMBDA(Index<D> I) { next(I, j) += band.open.band(I, j) * lift(I); });
    }
  }

  /// Adds its buoyancy and its fluxes.
  void diagnose(Band<T, D> const& band, Mixing<T, D> const& mixing, Diagnostics& result) const {
    Grid<D> const grid = grid_;
    auto const c = c_;
    if (double const lift = abs(settings_.expansion) * norm(inputs_.setup.gravity); lift > 0) {
      T const reference = T(settings_.reference);
      result.buoyancy += lift * reduce_max(
                                    "largest buoyancy", grid.cells().grown(1),
                                    KOKKOS_LAMBDA(Index<D> I) { return abs(c(I) - reference); });
    }
    T const diffusivity = T(settings_.diffusivity);
    for (auto const& entry : settings_.on_sides) {
      int const j = entry.first / 2;
      int const high = entry.first % 2;
      double const total = reduce(
          "side flux", grid.cells().along(j, high * grid.size[j], high * grid.size[j] + 1),
          KOKKOS_LAMBDA(Index<D> I) {
            return 2 * band.open(I, j) * (diffusivity + mixing(I, j)) * gradient(c, I, j);
          });
      result.fluxes.push_back((2 * high - 1) * total * pow(grid.spacing, D - 2));
    }
    if (settings_.on_bodies.empty()) return;
    auto const gained = gains(band);
    auto const sums = sums_(
        "body flux", band.cells.tiles,
        KOKKOS_LAMBDA(int body, Index<D> const& I, Vec<double, 1>& total) {
          if (band.centre(I).body == body) total[0] += gained(I).given;
        });
    for (auto const& entry : settings_.on_bodies)
      result.fluxes.push_back(sums[entry.first][0] * pow(grid.spacing, D) / last_step_);
  }

  void require_finite() const {
    auto const c = c_;
    auto const size = KOKKOS_LAMBDA(Index<D> I) { return abs(c(I)); };
    if (reduce_max("largest scalar", grid_.cells(), size) < infinity) return;
    blow_up(settings_.name + " is no longer finite", place_of_largest(grid_, size), D);
  }

  void serialize(Archive& archive) {
    archive.field(entry("values"), raw_field(c_));
    archive.record(entry("state"), time_, covered_);
  }

  // The rest would be private, but nvcc takes no kernels there.

  void evaluate(Program const& program, Field<T, D> const& out, double t) const {
    Grid<D> const grid = grid_;
    assign(
        "scalar formula", grid.cells(), out,
        KOKKOS_LAMBDA(Index<D> I) { return T(program(resized<3>(grid.centre(I)), t)); });
  }

  template <Needs N>
  void take(Transport<T, D> const& stage, Band<T, D> const& band, StageEnd<T, D> const& end) const {
    Outside<D> const cells{grid_.cells(), band.cells.tiles};
    OpenTransport<T, D, N, false> const outer{stage};
    if (stage.lateness == 0) return assign(traffic<T>("scalar", D + 2), cells, end.out, outer);
    if (end.share == 0)
      return assign(traffic<T>("scalar", 2 * D + 2), cells, end.out,
                    OpenTransport<T, D, N, true>{stage});
    assign(
        traffic<T>("scalar", D + 3), cells, end.out,
        KOKKOS_LAMBDA(Index<D> I) { return end(I, outer(I)); });
  }

  void take_in_band(WalledTransport<T, D> const& stage, StageEnd<T, D> const& end, T weight) const {
    auto const gained = gains(stage.walls.band);
    for_each(
        "scalar at bodies", Inside<D>{grid_.cells(), gained.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          Gain<T> now;
          T const value = stage(I, now);
          end.out(I) = end.share > 0 ? end(I, value) : value;
          if (gained.values == nullptr) return;
          Gain<T>& sum = gained(I);
          sum = {sum.given + weight * now.given, sum.made + weight * now.made,
                 sum.made_of_1 + weight * now.made_of_1};
        });
  }

 private:
  std::string entry(char const* name) const { return "scalars/" + settings_.name + '/' + name; }

  Insulation<T, D> insulation(Band<T, D> const& band) const {
    return {grid_, band, bodies_.data()};
  }
  BandCells<Gain<T>, D> gains(Band<T, D> const& band) const {
    return {band.cells.tiles, gains_.data()};
  }

  bool needs_balance() const {
    return inputs_.bodies.moves() && settings_.on_bodies.size() < inputs_.setup.bodies.size();
  }

  void prepare_gains(Band<T, D> const& band, bool moved) {
    if (settings_.on_bodies.empty() && !needs_balance()) return;
    reserve(gains_, "band", std::int64_t{band.cells.tiles.size} * tile_cells<D>);
    fill(gains_, Gain<T>{});
    if (!moved || settings_.on_bodies.empty()) return;
    sums_.arrange(grid_, static_cast<int>(inputs_.setup.bodies.size()),
                  [&](int n) { return inputs_.bodies.arrangement().cells_near(n); });
  }

  ModelInputs<T, D> inputs_;
  CarriedScalar const& settings_;
  Grid<D> grid_;
  ProgramStore store_;
  Field<T, D> c_;
  Program source_;
  Field<T, D> source_field_;
  Vec<FixedValue, 6> sides_{};
  FixedSides<D> fixed_{};
  Buffer<FixedValue> bodies_;
  Buffer<Gain<T>> gains_;
  Vec<double, 2> covered_{};
  double last_step_ = infinity;
  RegionSums<Vec<double, 1>, D> sums_;
  double time_;
};

}  // namespace nuphar::detail
