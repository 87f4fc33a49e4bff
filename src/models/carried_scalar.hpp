// One scalar on all blocks of the flow. They take each stage of its step together, and what leaves
// one block through a border enters the other, so the total is conserved.
#pragma once

#include "models/conservation.hpp"
#include "models/scalar_field.hpp"

namespace nuphar::detail {

/// Computes, for each of the parent's cells across a box's borders, by how much its change in a
/// stage must be corrected for it to exchange just what the fine cells do. The result is left in
/// the ghosts of coupling.cells(1).
template <class T, int D>
void match_fluxes(Coupling<T, D> const& coupling, Transport<T, D> const& fine,
                  Insulation<T, D> const& walls, Transport<T, D> coarse) {
  coupling.bring_rim(raw_field(coarse.c), raw_field(coupling.cells(0)));
  coarse.c = coupling.cells(0);
  if (coarse.mixing.share > 0) {
    coupling.bring_rim(raw_field(coarse.mixing.viscosity), raw_field(coupling.cells(2)));
    coarse.mixing.viscosity = coupling.cells(2);
  }
  auto const correction = coupling.cells(1);
  auto const places = coupling.coarse_places();
  for_each(
      "scalar's borders", places.count(), KOKKOS_LAMBDA(int n) {
        BorderPlace<D> const whole = places[n];
        int const j = whole.axis;
        auto const [flux, speed, share] =
            mean_of_parts(whole, [&](BorderPlace<D> const& at) {
              T const open = walls.share(at.face, j);
              T const own = walls.fluid_speed(fine.velocity(at.face, j), open, at.face, j);
              return Vec<T, 3>{
                  fine.flux(at.face, j, fine.per_speed * own, open * fine.conductance(at.face, j)),
                  own, open};
            }).values;
        T const conduction =
            share * coarse.per_diffusivity * (coarse.diffusivity + coarse.mixing(whole.face, j));
        correction(whole.cell + whole.out) =
            T(whole.out.cells) *
            (flux / 2 - coarse.flux(whole.face, j, coarse.per_speed * speed, conduction));
      });
}

/// Divides those corrections by the capacities of the parent's cells, which a wall may cut.
/// `scratch` is a free field of the parent.
template <class T, int D>
void spread_over_cut_cells(Coupling<T, D> const& coupling, WalledTransport<T, D> const& parent,
                           Field<T, D> const& scratch) {
  scratch.fill(1);
  assign(
      "scalar's capacities", Inside<D>{parent.walls.grid.cells(), parent.walls.band.cells.tiles},
      scratch,
      KOKKOS_LAMBDA(Index<D> I) { return parent.passage(I).capacity(parent.walls.volume(I)); });
  auto const capacity = coupling.cells(0);
  coupling.bring_rim(raw_field(scratch), raw_field(capacity));
  auto const correction = coupling.cells(1);
  auto const places = coupling.coarse_places();
  for_each(
      "scalar's borders", places.count(), KOKKOS_LAMBDA(int n) {
        Index<D> const I = places[n].cell + places[n].out;
        correction(I) = capacity(I) > 0 ? correction(I) / capacity(I) : 0;
      });
}

template <class T, int D>
struct ScalarOnBlock {
  ScalarField<T, D>& field;
  Band<T, D> band;
  Mixing<T, D> mixing;
  bool walls_on_borders;

  Patch const& patch() const { return field.inputs().patch; }
  Coupling<T, D> const& coupling() const { return *field.inputs().coupling; }
  Field<T, D> const& values() const { return field.stored().values; }
};

/// This only refers to the scalar's fields, and holds until the bodies or the boxes move.
template <class T, int D>
class CarriedScalarField {
  using Part = ScalarOnBlock<T, D>;

 public:
  explicit CarriedScalarField(std::vector<Part> parts)
      : parts_(std::move(parts)), base_(parts_[0].field), stored_(base_.stored()) {}

  void start() const {
    stored_.time = base_.inputs().setup.time.start;
    for (Part const& part : parts_) {
      int const parent = part.patch().parent;
      part.field.start(part.band, parent < 0 ? nullptr : &parts_[parent].field.stored());
    }
    settle();
  }

  /// Replaces the scalar by values on the base grid, which are interpolated to the boxes.
  void set(Field<double, D> const& given) const {
    stored_.set(base_.inputs().grid, given);
    for (Part const& part : parts_) {
      if (int const parent = part.patch().parent; parent >= 0)
        part.field.interpolate_from(parts_[parent].field.stored());
      part.field.stored().remainders.fill(0);
      part.field.set_in_bodies(part.band, stored_.time);
      part.field.fill_ghosts(part.values(), stored_.time);
    }
    settle();
  }

  /// Brings all that follows from the values up to date, after they have changed between steps.
  void settle() const {
    synchronise(values(), stored_.time);
    if (base_.needs_balance()) stored_.covered = covered_now();
  }

  /// Follows a step of the flow to the time t, in which fluid crosses `carried` cells at most.
  void advance(double t, double dt, double carried) const {
    // The heat that the stages hold fixed would be unstable if the fluid carried it much further.
    int const steps = max(static_cast<int>(std::ceil(min(carried / 1.5, 1e5))), 1);
    // An implicit solve costs as much as some eight stages do.
    bool const implicit = base_.settings().has_conductors() ||
                          (base_.inputs().is_implicit &&
                           diffused_cells(base_.settings().diffusivity, 0, dt) > 8 * steps);
    if (!implicit) return step(t, dt, carried, false);
    for (int left = steps - 1; left >= 0; --left)
      step(t - left * dt / steps, dt / steps, carried / steps, true);
  }

  /// Takes a second-order Runge-Kutta step. It has as many Euler stages as it takes for none of
  /// them to make a new extremum.
  void step(double t, double dt, double carried, bool implicit) const {
    double const diffused = diffused_cells(implicit ? 0 : base_.settings().diffusivity, 1, dt);
    if (!(carried + diffused < 1e5)) blow_up("a scalar cannot follow so long a step");
    int const parts = max(static_cast<int>(std::ceil(1.7 * carried + diffused)), 1);
    double const steepness = carried > 0 ? min((parts - diffused) / carried - 1, 1.0) : 1;
    review_offset();
    for (Part const& part : parts_) {
      part.field.prepare_gains(part.band, base_.inputs().bodies.moves());
      part.field.model_bodies(part.band, stored_.time);
      part.field.conditions().follow_ports();
    }
    if (base_.inputs().setup.wall_model && base_.inputs().bodies.moves())
      synchronise(values(), stored_.time);
    if (base_.settings().has_conductors()) measure_conductors();
    double const last = implicit ? base_.last_implicit_step() : 0;
    for (Part const& part : parts_) {
      // The first implicit step starts with no heat, since the walls' alone may be far too much.
      if (!implicit) part.field.heat_by_walls(part.band, t - dt / 2);
      if (implicit && last == 0) part.field.heat(part.band).heat.fill(0);
      part.field.last_implicit_step() = implicit ? dt : 0;
    }
    auto const uncovered =
        base_.needs_balance() ? stored_.covered - covered_now() : Vec<double, 2>{};
    for (int k = 0; k <= parts; ++k) {
      double const now = std::lerp(stored_.time, t, 1.0 * k / parts);
      double const then = std::lerp(stored_.time, t, min((k + 1.0) / parts, 1.0));
      auto const results = take({k, parts, dt / parts, now, steepness, !implicit}, then);
      if (k == parts && base_.needs_balance()) balance(uncovered);
      synchronise(results, then);
    }
    if (implicit)
      conduct({dt,
               last > 0 && !base_.inputs().setup.seeks_steady ? (dt + last) / (2 * dt + last) : 1,
               t});
    if (base_.inputs().setup.wall_model && !base_.settings().on_sides.empty()) {
      for (Part const& part : parts_)
        part.field.side_fluxes().add_to(part.field.stored(), part.band, dt);
      synchronise(values(), t);
    }
    stored_.time = t;
    for (Part const& part : parts_) part.field.finish_step(dt);
  }

  /// Completes a program's source, once its values at the end of the step are known.
  void correct_source() const {
    if (!base_.source().has_law()) return;
    for (Part const& part : parts_) part.field.correct_source(part.band);
    settle();
  }

 private:
  std::vector<Field<T, D>> values() const {
    std::vector<Field<T, D>> all;
    all.reserve(parts_.size());
    for (Part const& part : parts_) all.push_back(part.values());
    return all;
  }

  /// Gives how many Euler stages a diffusivity needs in a step, with a share of that of the eddies.
  double diffused_cells(double diffusivity, double eddies, double dt) const {
    double most = 0;
    for (Part const& part : parts_)
      most = max(most, 3 * D * (diffusivity + eddies * part.mixing.largest) * dt /
                           square(part.patch().grid.spacing));
    return most;
  }

  /// Tells each block the volumes over which the bodies' powers are spread.
  void measure_conductors() const {
    if (std::ranges::all_of(
            parts_, [](Part const& part) { return part.field.conditions().knows_solid_volumes(); }))
      return;
    std::vector<double> volumes(base_.inputs().setup.bodies.size());
    for (Part const& part : parts_) {
      auto const own = part.field.solid_volumes(part.band);
      for (std::size_t n = 0; n < own.size(); ++n) volumes[n] += own[n][0];
    }
    for (Part const& part : parts_) part.field.conditions().set_solid_volumes(volumes);
  }

  /// Corrects the stages' result for the change of the diffusion over the step.
  void conduct(ConductionStep const& step) const {
    DiffusionSystem<T, D> system;
    std::vector<DiffusionFields<T, D>> fields;
    auto const each_part = [&](auto member) {
      for (std::size_t n = 0; n < parts_.size(); ++n)
        (parts_[n].field.heat(parts_[n].band).*member)(fields[n], step);
    };
    for (Part const& part : parts_) {
      auto const& inputs = part.field.inputs();
      fields.push_back(system.add(part.patch(), inputs.coupling ? &*inputs.coupling : nullptr,
                                  inputs.diffusion));
    }
    each_part(&ScalarHeat<T, D>::state_sources);
    system.take_weights();
    system.add_conduction();
    each_part(&ScalarHeat<T, D>::state_capacities);
    system.solve({.reduction = base_.inputs().setup.seeks_steady ? 1e-2 : 1e-4, .most_cycles = 40});
    each_part(&ScalarHeat<T, D>::take_change);
    synchronise(values(), step.time);
  }

  /// Takes a stage on all blocks, and gives the fields that hold its result, for the time t.
  std::vector<Field<T, D>> take(ScalarStage const& stage, double t) const {
    std::vector<std::pair<Transport<T, D>, StageResult<T, D>>> terms;
    terms.reserve(parts_.size());
    for (Part const& part : parts_) terms.push_back(part.field.terms(stage, part.mixing));
    // The corrections enter the sum over the step, and also the results of the earlier stages.
    auto const correct = [&](auto const& correct_parent) {
      for (std::size_t n = 1; n < parts_.size(); ++n)
        correct_parent(n, parts_[n].coupling(), terms[parts_[n].patch().parent]);
    };
    correct([&](std::size_t n, Coupling<T, D> const& coupling, auto const& parent) {
      match_fluxes(coupling, terms[n].first, parts_[n].field.walls_in_step(parts_[n].band),
                   parent.first);
      if (parts_[n].walls_on_borders) {
        Part const& outer = parts_[parts_[n].patch().parent];
        spread_over_cut_cells<T, D>(coupling, {parent.first, outer.field.walls_in_step(outer.band)},
                                    outer.field.inputs().scratch[stage.number % 2]);
      }
      coupling.surround(raw_field(coupling.cells(1)), raw_field(parent.second.remainders),
                        {.factor = parent.second.weight, .adds = true});
    });
    std::vector<Field<T, D>> results;
    for (std::size_t n = 0; n < parts_.size(); ++n) {
      parts_[n].field.take_stage(terms[n].first, terms[n].second, parts_[n].band, t);
      results.push_back(terms[n].second.out);
    }
    if (stage.is_last()) return results;
    correct([&](std::size_t /*n*/, Coupling<T, D> const& coupling, auto const& parent) {
      coupling.surround(raw_field(coupling.cells(1)), raw_field(parent.second.out), {.adds = true});
    });
    return results;
  }

  /// Gives covered cells the means of the fine ones, and fills all ghosts for the time t.
  void synchronise(std::vector<Field<T, D>> const& fields, double t) const {
    for (std::size_t n = parts_.size() - 1; n > 0; --n) {
      parts_[n].coupling().restrict_cells(fields[n], fields[parts_[n].patch().parent]);
    }
    for (std::size_t n = 0; n < parts_.size(); ++n) {
      parts_[n].field.fill_ghosts(fields[n], t);
      if (n > 0) parts_[n].coupling().fill_cell_ghosts(fields[parts_[n].patch().parent], fields[n]);
    }
  }

  /// Gives the sum of sum_over(part, cells) over the whole domain, in cells of the base grid.
  auto total(auto const& sum_over) const {
    decltype(sum_over(parts_[0], Region<D>{})) sum{};
    for (Part const& part : parts_) {
      for (Region<3> const& cells : part.patch().exposed())
        sum += part.patch().cell_volume() * sum_over(part, resized<D>(cells));
    }
    return sum;
  }

  Vec<double, 2> covered_now() const {
    return total([](Part const& part, Region<D> const& cells) {
      return covered(cells, part.field.insulation(part.band), part.values());
    });
  }

  void balance(Vec<double, 2> const& uncovered) const {
    for (Part const& part : parts_) exchange_ghosts(part.field.inputs().grid, part.values(), 1);
    auto const sums = total([](Part const& part, Region<D> const& cells) {
      return cut_cell_sums(cells, part.field.insulation(part.band), part.values(),
                           part.field.gains(part.band));
    });
    if (double const share = repair_for(sums, uncovered); share != 0) {
      for (Part const& part : parts_)
        repair(part.field.insulation(part.band), part.values(), part.field.gains(part.band), share);
    }
    stored_.covered = covered_now();
  }

  /// Every few steps, moves the offset if the scalar has drifted away from it.
  void review_offset() const {
    if (stored_.steps_until_review-- > 0) return;
    stored_.steps_until_review = 7;
    auto extremes = filled<2>(-infinity);
    for (Part const& part : parts_)
      extremes = Reduction<2, 0>::join(extremes, part.field.extremes(part.band));
    double const old = stored_.offset;
    double const offset = offset_for(old - extremes[0], old + extremes[1], old);
    if (offset == old) return;
    for (Part const& part : parts_)
      part.field.stored().move_offset(part.field.inputs().grid, offset);
    stored_.covered[0] += (old - offset) * stored_.covered[1];
    synchronise(values(), stored_.time);
  }

  std::vector<Part> parts_;
  ScalarField<T, D>& base_;
  StoredScalar<T, D>& stored_;  ///< That of the base grid.
};

}  // namespace nuphar::detail
