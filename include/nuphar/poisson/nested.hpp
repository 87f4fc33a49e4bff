// The Poisson problem on a refined grid, as one composite system. All fine faces on one face of a
// border share a gradient, between the coarse cell outside and the mean of the fine cells inside.
// That keeps the operator symmetric. The boxes are the finest levels of the multigrid cycle.
//
// On each patch, p is stored over that patch's spacing, and r is a divergence times the spacing.
#pragma once

#include "nuphar/grid/nest.hpp"
#include "nuphar/poisson/solver.hpp"

namespace nuphar::detail {

/// The shared gradient through one place on the border of a footprint.
template <class T>
struct BorderGradient {
  T weight;   ///< The mean weight of the fine faces.
  T outward;  ///< The gradient towards the outside, times the fine spacing.
};

/// Weights that a loop need not look up if no wall comes near the borders.
template <class Weights>
struct BorderWeights {
  Weights weights;
  bool are_one = false;

  NUPHAR_INLINE auto operator()(auto const& I, int j) const { return are_one ? 1 : weights(I, j); }
};

/// `fine` holds values in the box, and `coarse` those of the parent, in the same units.
template <class T, int D>
NUPHAR_INLINE BorderGradient<T> border_gradient(auto const& w, Field<T, D> const& fine,
                                                Field<T, D> const& coarse,
                                                BorderPlace<D> const& at) {
  T const outside = coarse(at.cell + at.out);
  auto const inside = parts_of(at, [&](BorderPlace<D> const& part) { return fine(part.cell); });
  auto const weights =
      parts_of(at, [&](BorderPlace<D> const& part) { return T(w(part.face, part.axis)); });
  constexpr int count = 1 << (D - 1);
  auto const sums = sum<count>([&](auto n) {
    return weights[n] * Vec<T, 2>{1, outside - inside[n]};
  });
  // The centre of the coarse cell lies one and a half fine cells from those of the fine ones.
  return {sums[0] / Real<T>(count),
          sums[0] > 0 ? quick_quotient(sums[1], Real<T>(1.5) * sums[0]) : T(0)};
}

/// Gives the ghosts across the borders the values with which plain stencils find that gradient.
/// Where a wall cuts a coarse face, each fine face has its own gradient instead. That passes as
/// much in all, and lets a fine cell that is open only towards the border balance its flow.
template <class T, int D, class Weights>
void fill_border_gradients(Nest<D> const& nest, Weights const& w, Field<T, D> const& fine,
                           Field<T, D> const& coarse) {
  auto const places = nest.coarse_places();
  for_each(
      "border gradients", places.count(), KOKKOS_LAMBDA(int n) {
        BorderPlace<D> const whole = places[n];
        T const outside = coarse(whole.cell + whole.out);
        auto const inside =
            parts_of(whole, [&](BorderPlace<D> const& at) { return fine(at.cell); });
        BorderGradient<T> const shared = border_gradient(w, fine, coarse, whole);
        T const rise = shared.outward;
        T const apart = clamp(4 * (1 - shared.weight), T(0), T(1));
        each<(1 << (D - 1))>([&](auto k) {
          T const own = (outside - inside[k]) * Real<T>(1 / 1.5);
          fine(part_of(whole, k).cell + whole.out) = inside[k] + rise + apart * (own - rise);
        });
      });
}

/// Gives by how much the parent's own stencil overstates the operator in the cell outside a place.
template <class T, int D>
NUPHAR_INLINE T flux_excess(auto const& w, Field<T, D> const& fine, Field<T, D> const& coarse,
                            BorderPlace<D> const& at) {
  auto const [weight, outward] = border_gradient(w, fine, coarse, at);
  return weight * ((coarse(at.cell + at.out) - coarse(at.cell)) / 2 - outward);
}

/// Stores that excess in the ghosts of `out`, which lies on the footprint.
template <class T, int D, class Weights>
void store_flux_excess(Nest<D> const& nest, Weights const& w, Field<T, D> const& fine,
                       Field<T, D> const& coarse, Field<T, D> const& out) {
  auto const places = nest.coarse_places();
  for_each(
      "border fluxes", places.count(), KOKKOS_LAMBDA(int n) {
        BorderPlace<D> const at = places[n];
        out(at.cell + at.out) = flux_excess(w, fine, coarse, at);
      });
}

/// Gives the sum of x times y over the footprint's ghosts across the borders.
template <class T, int D>
double product_around(Nest<D> const& nest, Field<T, D> const& x, Field<T, D> const& y) {
  auto const places = nest.coarse_places();
  return sum_over_ranks(reduce(
      "border products", places.count(), KOKKOS_LAMBDA(int n) {
        Index<D> const I = places[n].cell + places[n].out;
        return double{x(I)} * y(I);
      }));
}

/// Gives the sum of r, and that of its squares after the boost.
template <class T, int D>
Pending<2, 2> residual_sums(Grid<D> const& grid, Field<T, D> const& r, T boost) {
  return start_reduction<2, 2>(
      traffic<T>("residual's size", 1), grid.cells(), KOKKOS_LAMBDA(Index<D> I) {
        return Vec<T, 2>{r(I), square(boost * r(I))};
      });
}

/// One patch's part of a composite problem. Own is a GridSystem.
template <class Own, int D>
struct PatchSystem : Own {
  Patch const& patch;
  Nest<D> const* nest;  ///< The base grid has none.
};

/// The residual of a covered cell is kept equal to that of the fine cells in it.
template <class T, int D, class Own>
struct NestedSystem {
  using Part = PatchSystem<Own, D>;

  std::vector<Part> parts;  ///< There is one for each patch, in their order.

  std::int64_t cells() const {
    std::int64_t count = 0;
    for (Part const& part : parts) count += part.cells();
    return count;
  }

  bool has_light_cycle() const { return parts.size() == 1; }
  double end_light_cycle(T level, T boost) const { return parts[0].end_light_cycle(level, boost); }

  FirstSums form_residual(T boost, Meanwhile const& meanwhile) const {
    fill_borders_of_p();
    std::vector<Pending<5, 4>> sums;
    sums.reserve(parts.size());
    for (Part const& part : parts) sums.push_back(part.start_residual(boost));
    from_finest([&](Part const& box) {
      pass_up(box, box.p, footprint(box).z, 1);
      // A right-hand side that applies the operator itself has an excess of its own.
      if constexpr (requires { box.b.store_excess(*box.nest, box.r()); }) {
        box.b.store_excess(*box.nest, footprint(box).r);
        add_excess(box, 1);
      }
    });
    return joined(sums, boost, meanwhile);
  }

  void descend(Schedule<T> const& schedule) const { parts[0].descend(on(parts[0], schedule)); }
  bool descent_varies() const { return parts[0].descent_varies(); }

  void ascend(Schedule<T> const& schedule) const {
    parts[0].ascend(on(parts[0], schedule));
    for (Part const& box : boxes()) {
      auto const& coarse = footprint(box).z;
      box.nest->bring(raw_field(parent(box).update(false)), raw_field(coarse), {.factor = 2});
      box.own.multigrid.refine(box.medium, on(box, schedule).finest, [&](Field<T, D> const& z) {
        fill_border_gradients(*box.nest, border_weights(box), z, coarse);
      });
    }
  }

  ResidualSums apply(Change const& change, T boost, Meanwhile const& meanwhile) const {
    std::vector<Pending<3, 3>> sums;
    for (Part const& part : parts) {
      double const ratio = 1 << part.patch.level;
      sums.push_back(part.start_update(
          {change.along_direction, change.step, change.level * ratio, change.mean / ratio}, boost));
    }
    bool const direction = change.along_direction;
    from_finest([&](Part const& box) {
      pass_up(box, box.update(direction), direction ? footprint(box).spare : footprint(box).z,
              change.step);
    });
    return joined(sums, boost, meanwhile);
  }

  /// The footprints keep the parents' search directions in their spare fields.
  void turn_direction(T factor) const {
    for (Part const& part : parts) part.turn_direction(factor);
    for (Part const& box : boxes()) bring_rim(box, parent(box).update(true), footprint(box).spare);
  }

  /// The products weigh each cell that no finer box covers by its volume.
  Vec<double, 2> products(bool of_direction) const {
    Vec<double, 2> total{};
    for (Part const& part : parts) {
      Vec<double, 2> own = part.products(of_direction);
      for (Region<3> const& cells : part.patch.covered) {
        own -= inner_products(resized<D>(cells), part.medium.weights, part.update(of_direction),
                              part.update(true), part.r())
                   .await();
      }
      total += part.patch.cell_volume() * own;
    }
    for (Part const& box : boxes()) {
      auto const& under = footprint(box);
      store_flux_excess(*box.nest, border_weights(box), box.update(true), under.spare, under.r);
      total[0] -= parent(box).patch.cell_volume() / 2 *
                  product_around(*box.nest, of_direction ? under.spare : under.z, under.r);
    }
    return total;
  }

  /// A pocket is balanced on the finest patch that holds all of it.
  bool balance(bool singular, double removed, SolveReport& report) const {
    bool found = false;
    auto const balance_part = [&](Part const& part) {
      bool const whole = singular && !part.patch.has_borders();
      if (part.balance(whole, removed / (1 << part.patch.level), report, part.patch.covered))
        found = true;
    };
    from_finest([&](Part const& box) {
      balance_part(box);
      restrict_residual(box);
    });
    balance_part(parts[0]);
    return found;
  }

  void finish() const {
    fill_borders_of_p();
    for (Part const& part : parts) part.finish();
  }

 private:
  std::span<Part const> boxes() const { return std::span(parts).subspan(1); }
  Part const& parent(Part const& box) const { return parts[box.patch.parent]; }
  static auto const& footprint(Part const& box) { return box.own.multigrid.footprint(); }

  static Schedule<T> on(Part const& part, Schedule<T> schedule) {
    if (!part.patch.covered.empty()) schedule.finest = schedule.parents;
    return schedule;
  }

  static auto border_weights(Part const& box) {
    BorderWeights<decltype(box.medium.weights)> weights{box.medium.weights};
    if constexpr (requires { box.medium.has_open_borders; })
      weights.are_one = box.medium.has_open_borders;
    return weights;
  }

  void from_finest(auto const& visit) const {
    for (std::size_t n = parts.size() - 1; n > 0; --n) visit(parts[n]);
  }

  /// Brings a field of the parent to the rim of the footprint, in the units of the box.
  static void bring_rim(Part const& box, Field<T, D> const& from, Field<T, D> const& to) {
    box.nest->bring_rim(raw_field(from), raw_field(to), {.factor = 2});
  }

  void fill_borders_of_p() const {
    for (Part const& box : boxes()) {
      bring_rim(box, parent(box).p, footprint(box).z);
      fill_border_gradients(*box.nest, border_weights(box), box.p, footprint(box).z);
    }
  }

  void restrict_residual(Part const& box) const {
    restrict_to(footprint(box), box.r(), footprint(box).r);
    box.nest->cover_cells(raw_field(footprint(box).r), raw_field(parent(box).r()),
                          {.factor = 1.0 / (1 << (D - 1))});
  }

  /// Completes the parent's residual after `step` times a field has been added to p. That field is
  /// `fine` in the box, and `coarse` on the footprint.
  void pass_up(Part const& box, Field<T, D> const& fine, Field<T, D> const& coarse,
               double step) const {
    restrict_residual(box);
    if (step == 0) return;
    store_flux_excess(*box.nest, border_weights(box), fine, coarse, footprint(box).r);
    add_excess(box, step);
  }

  void add_excess(Part const& box, double step) const {
    box.nest->surround(raw_field(footprint(box).r), raw_field(parent(box).r()),
                       {.factor = step, .adds = true});
  }

  /// Joins the sums of all patches. Those of a parent are taken again, now that its boxes have
  /// changed its residual.
  template <class Totals>
  auto joined(std::vector<Totals> const& first, T boost, Meanwhile const& meanwhile) const {
    std::vector<Pending<2, 2>> again(parts.size());
    for (std::size_t n = 0; n < parts.size(); ++n) {
      if (!parts[n].patch.covered.empty())
        again[n] = residual_sums(parts[n].own.grid, parts[n].r(), boost);
    }
    meanwhile();
    auto const sums_on = [&](std::size_t n) {
      auto sums = sums_of(first[n]);
      if (!parts[n].patch.covered.empty()) {
        auto const [r_sum, r_squares] = again[n].await().values;
        sums.r = r_sum;
        sums.r_squares = r_squares;
      }
      return sums;
    };
    auto total = sums_on(0);
    for (std::size_t n = 1; n < parts.size(); ++n) total.add_box(sums_on(n));
    return total;
  }
};

}  // namespace nuphar::detail
