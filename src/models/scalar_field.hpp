// A scalar on one block of the flow, with its walls, its source and its buoyancy.
// carried_scalar.hpp takes it through a step on all blocks together.
#pragma once

#include "models/scalar_conditions.hpp"
#include "models/scalar_heat.hpp"
#include "models/scalar_source.hpp"
#include "models/side_ghosts.hpp"
#include "models/stored_scalar.hpp"
#include "models/wall_flux.hpp"
#include "models/wall_heats.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/grid/region_sums.hpp"

namespace nuphar::detail {

/// One of the Euler stages of a scalar's step. They are numbered from 0 to `parts`.
struct ScalarStage {
  int number;
  int parts;
  double tau;   ///< Its length.
  double time;  ///< The time at which its source is taken.
  double steepness;
  bool diffuses;  ///< Whether it includes the diffusion, which is otherwise implicit.

  bool is_last() const { return number == parts; }
};

template <class T, int D>
class ScalarField {
 public:
  ScalarField(ModelInputs<T, D> const& inputs, int number)
      : inputs_(inputs),
        number_(number),
        settings_(inputs.setup.scalars[number]),
        grid_(inputs.grid),
        stored_{Field<T, D>(settings_.name, grid_), Field<T, D>("remainders", grid_)},
        source_(settings_.source,
                settings_.has_own_source ? inputs.closures.scalar_sources.at(number) : nullptr,
                grid_),
        conditions_(inputs, number),
        ambient_(inputs.setup, settings_, inputs.patch, inputs.predicted),
        side_fluxes_(inputs, settings_.diffusivity,
                     [&](int axis, int high) { return conditions_.is_fixed(axis, high); }) {
    if (inputs.setup.wall_model && !settings_.on_bodies.empty())
      body_flux_.emplace(inputs, settings_.diffusivity);
  }

  ModelInputs<T, D> const& inputs() const { return inputs_; }
  CarriedScalar const& settings() const { return settings_; }
  StoredScalar<T, D>& stored() { return stored_; }
  StoredScalar<T, D> const& stored() const { return stored_; }
  ScalarSource<T, D>& source() { return source_; }
  ScalarConditions<T, D>& conditions() { return conditions_; }
  AmbientScalar<T, D>& ambient() { return ambient_; }
  SideFluxes<T, D> const& side_fluxes() const { return side_fluxes_; }

  /// Whether the last step's diffusion was implicit, and if so its length.
  double& last_implicit_step() { return last_implicit_step_; }

  ScalarHeat<T, D> heat(Band<T, D> const& band) {
    if (!heat_) heat_.emplace("heat", grid_);
    return {conditions_.conduction(band), *heat_, stored_, settings_.diffusivity};
  }

  /// Gives the heat from the walls alone to a step that has this time in its middle.
  void heat_by_walls(Band<T, D> const& band, double t) {
    if (settings_.heated_sides.empty() && settings_.heated_bodies.empty()) return heat_.reset();
    heat(band).take_from_walls(t);
  }

  std::vector<Vec<double, 1>> solid_volumes(Band<T, D> const& band) const {
    return detail::solid_volumes(grid_, band, sums_);
  }

  /// Sets the initial values. A box takes the offset of its `parent`, which is null on the base
  /// grid.
  void start(Band<T, D> const& band, StoredScalar<T, D> const* parent) {
    if (parent != nullptr && settings_.has_own_initial) {
      interpolate_from(*parent);
    } else {
      set_initial_values();
    }
    if (parent != nullptr && parent->offset != stored_.offset)
      stored_.move_offset(grid_, parent->offset);
    set_in_bodies(band, inputs_.setup.time.start);
  }

  void interpolate_from(StoredScalar<T, D> const& parent) {
    stored_.offset = parent.offset;
    interpolate_cells<T>(*inputs_.coupling, raw_field(parent.values), raw_field(stored_.values));
  }

  /// Gives the solid share of each cell the value that its body has at the time t, if it has one.
  /// At a modelled wall, the cells that it cuts belong to the fluid.
  void set_in_bodies(Band<T, D> const& band, double t) {
    model_bodies(band, t);
    Grid<D> const grid = grid_;
    auto const c = stored_.values;
    double const offset = stored_.offset;
    auto const walls = walls_in_step(band);
    for_each(
        "scalar in bodies", Inside<D>{grid.cells(), band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          Centre<T, D> const centre = band.centre(I);
          if (!walls.is_drawn(I, centre) || centre.open == 1) return;
          T const wall = T(walls.bodies[centre.body].value(resized<3>(grid.centre(I)), t) - offset);
          T const kept = max(centre.open, walls.model.exist() ? walls.model.share(I) : T(0));
          c(I) = kept > 0 ? wall + kept * (c(I) - wall) : wall;
        });
  }

  /// Samples the flow at the start of a step, for the wall model of the bodies.
  void model_bodies(Band<T, D> const& band, double t) {
    if (body_flux_)
      body_flux_->measure(insulation(band), inputs_.u, stored_.values, t, stored_.offset);
  }

  /// Gives the terms and the result of one stage.
  std::pair<Transport<T, D>, StageResult<T, D>> terms(ScalarStage const& stage,
                                                      Mixing<T, D> const& mixing) {
    int const k = stage.number;
    bool const last = stage.is_last();
    double const h = grid_.spacing;
    auto const& c = stored_.values;
    auto const& from = k == 0 ? c : inputs_.scratch[(k - 1) % 2];
    T const source_factor = source_.prepare(stage.time, stage.tau);
    return {{.c = from,
             .early = last ? inputs_.predicted : inputs_.u,
             .late = inputs_.predicted,
             .lateness = last ? 0 : T(k) / T(stage.parts),
             .box = conditions_.box(),
             .per_speed = T(stage.tau / h),
             .per_diffusivity = T(stage.tau / square(h)),
             .diffusivity = T(stage.diffuses ? settings_.diffusivity : 0),
             .mixing = mixing,
             .steepness = T(stage.steepness),
             .source_varies = source_.varies(),
             .source_factor = source_factor,
             .source_field = source_.field(),
             .heat_factor = T(heat_ ? stage.tau : 0),
             .heat = heat_.value_or(Field<T, D>())},
            {.base = last ? c : from,
             .out = last ? c : inputs_.scratch[k % 2],
             .remainders = stored_.remainders,
             .weight = T(stage.parts) / T(stage.parts + 1),
             .last = T(last)}};
  }

  /// Takes a stage whose result holds at the time t.
  void take_stage(Transport<T, D> const& stage, StageResult<T, D> const& end,
                  Band<T, D> const& band, double t) const {
    if (stage.mixing.share > 0 || stage.source_varies || stage.heat_factor > 0) {
      take<Needs::eddies_or_source_field>(stage, band, end);
    } else {
      settings_.on_sides.empty() && !conditions_.has_passable_side()
          ? take<Needs::nothing>(stage, band, end)
          : take<Needs::fixed_sides>(stage, band, end);
    }
    take_in_band({stage, walls_in_step(band), t, stored_.offset}, end);
  }

  /// Ends a step of length dt.
  void finish_step(double dt) {
    last_step_ = dt;
    if (!conditions_.has_passable_side()) return;
    for (auto const& field : inputs_.scratch.values) fill_side_ghosts(grid_, field, Mirror<T>{});
  }

  /// The step has taken a program's source as it was at the start. This adds half of its change
  /// over the step, which makes the trapezoidal rule of it.
  void correct_source(Band<T, D> const& band) {
    auto const early = source_.early();
    auto const late = source_.field();
    auto const walls = insulation(band);
    auto const& c = stored_.values;
    StageResult<T, D> const end{
        .base = c, .out = c, .remainders = stored_.remainders, .weight = 1, .last = 1};
    T const half_step = T(last_step_ / 2);
    for_each(
        "correct source", grid_.cells(), KOKKOS_LAMBDA(Index<D> I) {
          T const share = band.cells.tiles.size == 0 ? 1 : walls.source_share(I);
          if (share > 0) end.set(I, end.after(I, share * half_step * (late(I) - early(I))));
        });
  }

  void add_buoyancy(FaceField<T, D> const& next, T tau, Band<T, D> const& band) const {
    auto const c = stored_.values;
    T const reference = stored_reference();
    for (int j = 0; j < D; ++j) {
      // This factor is a speed over a scalar, which may lie outside the range of single precision.
      double const factor = -tau * settings_.expansion * inputs_.setup.gravity[j];
      if (factor == 0) continue;
      auto const lift = KOKKOS_LAMBDA(Index<D> I) {
        return T(factor * ((c(I) + c(I - delta(j))) / 2 - reference));
      };
      for_each(
          "buoyancy", Outside<D>{grid_.cells(), band.cells.tiles},
          KOKKOS_LAMBDA(Index<D> I) { next(I, j) += lift(I); });
      for_each(
          "buoyancy", Inside<D>{grid_.cells(), band.cells.tiles},
          KOKKOS_LAMBDA(Index<D> I) { next(I, j) += band.open.band(I, j) * lift(I); });
    }
  }

  /// Adds to the result the scalar's largest buoyancy, and its fluxes from the sides and the
  /// bodies.
  void diagnose(Band<T, D> const& band, Mixing<T, D> const& mixing, Diagnostics& result) const {
    Grid<D> const grid = grid_;
    auto const c = stored_.values;
    if (double const lift = abs(settings_.expansion) * norm(inputs_.setup.gravity); lift > 0) {
      T const reference = stored_reference();
      result.buoyancy += lift * reduce_max(
                                    "largest buoyancy", grid.cells().grown(1),
                                    KOKKOS_LAMBDA(Index<D> I) { return abs(c(I) - reference); });
    }
    auto const add = [&](double heat) { result.fluxes.push_back(settings_.capacity * heat); };
    WallHeats<T, D> const walls{conditions_.conduction(band), stored_, inputs_.time};
    auto const heats = has_body_fluxes()
                           ? walls.of_bodies(sums_, gains(band), last_step_,
                                             last_implicit_step_ > 0 ? settings_.diffusivity : 0)
                           : std::vector<Vec<double, 1>>();
    for (auto const& entry : settings_.on_sides) {
      add(sum_over_exposed<D>(inputs_.patch, [&](Region<D> const& cells) {
        return side_flux(entry.first, cells, band, mixing);
      }));
    }
    for (auto const& entry : settings_.on_bodies) add(heats[entry.first][0]);
    for (auto const& entry : settings_.heated_sides) {
      add(sum_over_exposed<D>(inputs_.patch, [&](Region<D> const& cells) {
        return walls.of_side(entry.first, cells);
      }));
    }
    for (auto const& entry : settings_.heated_bodies) add(heats[entry.first][0]);
  }

  void require_finite() const {
    auto const c = stored_.values;
    auto const size = KOKKOS_LAMBDA(Index<D> I) { return abs(c(I)); };
    if (reduce_max("largest scalar", grid_.cells(), size) < infinity) return;
    blow_up(settings_.name + " is no longer finite", largest_of(grid_, size).place, D);
  }

  void serialize(Archive& archive) {
    stored_.serialize(archive, folder());
    archive.record(folder() + "state", stored_.time, stored_.covered);
    ambient_.serialize(archive, folder() + "inherited");
    if (archive.takes(folder() + "heat", last_implicit_step_ > 0)) {
      if (!heat_) heat_.emplace("heat", grid_);
      archive.record(folder() + "implicit", last_implicit_step_);
      archive.field(folder() + "heat", raw_field(*heat_));
    } else {
      last_implicit_step_ = 0;
    }
    conditions_.follow_ports();
  }

  void fill_ghosts(Field<T, D> const& values, double t) const {
    fill_side_ghosts(grid_, values,
                     conditions_.side_values(ambient_.entering(), t, stored_.offset));
  }

  Insulation<T, D> insulation(Band<T, D> const& band) const { return conditions_.insulation(band); }
  /// Gives the insulation together with the modelled walls, which hold only during a step.
  Insulation<T, D> walls_in_step(Band<T, D> const& band) const {
    return conditions_.insulation(band,
                                  body_flux_ ? body_flux_->view(band) : ModelledWalls<T, D>{});
  }
  BandCells<Gain<T>, D> gains(Band<T, D> const& band) const {
    return {band.cells.tiles, gains_.data()};
  }

  /// Whether insulated bodies move, so that the errors of cut cells must be repaired.
  bool needs_balance() const {
    return inputs_.bodies.moves() && settings_.on_bodies.size() < inputs_.setup.bodies.size();
  }

  /// Sets the gains to zero. `moved` tells that the band has changed since the last call.
  void prepare_gains(Band<T, D> const& band, bool moved) {
    if (!has_body_fluxes() && !needs_balance()) return;
    reserve(gains_, "band", std::int64_t{band.cells.tiles.size} * tile_cells<D>);
    fill(gains_, Gain<T>{});
    if (!moved || !has_body_fluxes()) return;
    sums_.arrange(share_of(grid_.corners()), static_cast<int>(inputs_.setup.bodies.size()),
                  [&](int n) { return inputs_.bodies.arrangement().cells_near(n, inputs_.patch); });
  }

  /// Gives the negative of the least stored value, and the largest. Cells within insulated bodies
  /// do not count, since they may keep their initial values for ever.
  Vec<double, 2> extremes(Band<T, D> const& band) const {
    auto const c = stored_.values;
    auto const walls = insulation(band);
    auto const outside = reduce_terms<2, 0>(
        "scalar's range", Outside<D>{grid_.cells(), band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          return Vec<T, 2>{-c(I), c(I)};
        });
    auto const inside = reduce_terms<2, 0>(
        "scalar's range", Inside<D>{grid_.cells(), band.cells.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          return walls.content(I) > 0 ? Vec<T, 2>{-c(I), c(I)} : filled<2>(T(-infinity));
        });
    return Reduction<2, 0>::join(outside, inside);
  }

  // The following functions would be private, but nvcc allows no kernel in a private function.

  /// Gives what diffuses into some cells through a side of the domain that has a fixed value.
  double side_flux(int side, Region<D> const& cells, Band<T, D> const& band,
                   Mixing<T, D> const& mixing) const {
    int const j = side / 2;
    int const high = side % 2;
    int const face = high * grid_.size[j];
    if (!conditions_.is_fixed(j, high) || (high == 0 ? cells.lower : cells.upper)[j] != face)
      return 0;
    auto const c = stored_.values;
    T const diffusivity = T(settings_.diffusivity);
    auto const conductance = conditions_.conduction(band);
    double const total = reduce(
        "side flux", cells.along(j, face, face + 1), KOKKOS_LAMBDA(Index<D> I) {
          return 1.0 * conductance(I, j) * (diffusivity + mixing(I, j)) * gradient(c, I, j);
        });
    double const modelled = side_fluxes_.total(j, high, cells, c, band);
    return ((2 * high - 1) * total + modelled * grid_.spacing) * pow(grid_.spacing, D - 2);
  }

  void set_initial_values() {
    Grid<D> const grid = grid_;
    auto const& earlier = inputs_.setup.earlier_state;
    if (earlier || settings_.has_own_initial) {
      Field<double, D> const given("initial scalar", grid);
      if (settings_.has_own_initial) inputs_.closures.initial_scalars.at(number_)(given);
      if (settings_.has_own_initial ||
          earlier(folder() + "values", inputs_.patch.grid, raw_field(given)))
        return stored_.set(grid, given);
    }
    Program const initial = store_.add(settings_.initial);
    double const t = inputs_.setup.time.start;
    stored_.set(
        grid, KOKKOS_LAMBDA(Index<D> I) { return initial(resized<3>(grid.centre(I)), t); });
  }

  template <Needs N, bool Mixes = false>
  void take(Transport<T, D> const& stage, Band<T, D> const& band,
            StageResult<T, D> const& end) const {
    if (!Mixes && stage.lateness > 0) return take<N, true>(stage, band, end);
    OpenTransport<T, D, N, Mixes> const change{stage};
    assign(
        traffic<T>("scalar", (Mixes ? 2 * D : D) + (end.last > 0 ? 5 : 4)),
        Outside<D>{grid_.cells(), band.cells.tiles}, end,
        KOKKOS_LAMBDA(Index<D> I) { return end.after(I, change(I)); });
  }

  void take_in_band(WalledTransport<T, D> const& stage, StageResult<T, D> const& end) const {
    auto const gained = gains(stage.walls.band);
    for_each(
        "scalar at bodies", Inside<D>{grid_.cells(), gained.tiles}, KOKKOS_LAMBDA(Index<D> I) {
          Gain<T> now;
          end.set(I, end.after(I, stage(I, now)));
          if (gained.values == nullptr) return;
          Gain<T>& sum = gained(I);
          sum = {sum.given + end.weight * now.given, sum.made + end.weight * now.made,
                 sum.made_of_1 + end.weight * now.made_of_1};
        });
  }

 private:
  std::string folder() const { return "scalars/" + settings_.name + '/'; }

  bool has_body_fluxes() const {
    return !settings_.on_bodies.empty() || !settings_.heated_bodies.empty();
  }

  /// Gives the stored value at which the fluid has no buoyancy.
  T stored_reference() const { return T(settings_.reference - stored_.offset); }

  ModelInputs<T, D> inputs_;
  int number_;
  CarriedScalar const& settings_;
  Grid<D> grid_;
  ProgramStore store_;
  StoredScalar<T, D> stored_;
  ScalarSource<T, D> source_;
  std::optional<Field<T, D>> heat_;
  double last_implicit_step_ = 0;
  std::optional<BodyFlux<T, D>> body_flux_;
  Buffer<Gain<T>> gains_;
  double last_step_ = infinity;
  RegionSums<Vec<double, 1>, D> sums_;
  ScalarConditions<T, D> conditions_;
  AmbientScalar<T, D> ambient_;
  SideFluxes<T, D> side_fluxes_;
};

}  // namespace nuphar::detail
