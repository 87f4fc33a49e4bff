// The Poisson problem c p - div(w grad p) = b on one uniform grid. iteration.hpp solves it.
#pragma once

#include <optional>

#include "nuphar/poisson/iteration.hpp"
#include "nuphar/poisson/multigrid.hpp"
#include "nuphar/poisson/pocket_balance.hpp"

namespace nuphar::detail {

/// What a grid keeps from one solve to the next.
template <class T, int D, bool Absorbs = false>
struct PoissonGrid {
  Grid<D> grid;
  Multigrid<T, D, Absorbs> multigrid;
  Pockets<D> pockets{grid};
  bool knows_pockets = false;  ///< Whether they have been looked for since faces opened or closed.
  std::optional<Field<T, D>> direction{};  ///< The search direction of conjugate gradients.
  bool has_sent_p = false;                 ///< Whether the last update has filled the ghosts of p.

  /// Gives two fields that hold nothing between solves. Their ghosts on fixed sides must stay zero.
  Vec<Field<T, D>, 2> scratch() const { return {multigrid.finest().z, multigrid.finest().spare}; }

  /// Must be called before the first solve, and whenever the weights change, with the region of the
  /// faces that changed. With `store`, stored_weights then gives the weights of all faces.
  void set_weights(auto const& medium, std::optional<Region<D>> changed = {}, bool store = false) {
    multigrid.set_weights(medium.weights, changed.value_or(grid.corners()), store);
  }

  FaceField<T, D> const& stored_weights() const { return multigrid.finest().w; }
};

/// These wait for the totals of form_residual and of apply_update.
inline FirstSums sums_of(Pending<5, 4> const& totals) {
  auto const [count, r_sum, r_squares, p_sum, scale_squared] = totals.await().values;
  return {{r_sum, r_squares, p_sum}, count, count, scale_squared};
}

inline ResidualSums sums_of(Pending<3, 3> const& totals) {
  auto const [r_sum, r_squares, p_sum] = totals.await().values;
  return {r_sum, r_squares, p_sum};
}

/// One problem on such a grid. The ghosts of p must be filled, and b(I) gives a Source.
template <class T, int D, bool Absorbs, class Medium, class Rhs>
struct GridSystem {
  PoissonGrid<T, D, Absorbs>& own;
  Field<T, D> p;
  Medium medium;
  Rhs b;
  /// The field whose divergence is b, if its faces above this rank's cells still have to be
  /// fetched.
  std::optional<RawField> flux = std::nullopt;
  /// Whether each update sends the ghosts of p during its work, which spares `finish` the wait.
  bool sends_early = false;

  Field<T, D> const& r() const { return own.multigrid.finest().r; }
  /// Gives the search direction, or else the result of the last cycle.
  Field<T, D> const& update(bool direction) const {
    return direction ? *own.direction : own.multigrid.finest().z;
  }

  std::int64_t cells() const { return own.grid.cells().size(); }
  static bool has_light_cycle() { return true; }

  Pending<5, 4> start_residual(T boost) const {
    return over<5, 4>(
        [&](auto const& part, auto const& w) {
          return detail::form_residual(part, w, p, source_in(part, b), r(), boost);
        },
        [&](Transfer::Work const& work) {
          flux ? own.multigrid.finest().halo_to({0, 1, false}).during(*flux, work) : at_once(work);
        });
  }

  FirstSums form_residual(T boost, Meanwhile const& meanwhile) const {
    auto const totals = start_residual(boost);
    meanwhile();
    return sums_of(totals);
  }

  void descend(Schedule<T> const& schedule) const { own.multigrid.descend(medium, schedule); }
  bool descent_varies() const { return own.multigrid.descent_varies(); }
  void ascend(Schedule<T> const& schedule) const { own.multigrid.ascend(medium, schedule); }

  Pending<3, 3> start_update(Change const& change, T boost) const {
    Update<T, D> const terms{update(change.along_direction), T(change.step), T(change.level),
                             T(change.mean)};
    return change_p<3, 3>([&](auto const& part, auto const& w) {
      return apply_update(part, w, terms, p, r(), boost);
    });
  }

  ResidualSums apply(Change const& change, T boost, Meanwhile const& meanwhile) const {
    auto const totals = start_update(change, boost);
    meanwhile();
    return sums_of(totals);
  }

  /// Ends the lightest kind of cycle by adding its result to p, less `level`. Gives the sum of the
  /// squares of the residual.
  double end_light_cycle(T level, T boost) const {
    return change_p<1, 1>([&](auto const& part, auto const& w) {
             return final_sweep(part, w, update(false), level, p, r(), boost);
           })
        .await()[0];
  }

  /// Makes the search direction d the cycle's result plus `factor` times itself.
  void turn_direction(T factor) const {
    if (!own.direction) own.direction.emplace("search direction", own.grid);
    add_scaled(own.grid, update(false), factor, update(true));
  }

  /// Gives x . A d and x . r, where x is d itself or else the cycle's result.
  Vec<double, 2> products(bool of_direction) const {
    return over<2, 2>(
               [&](auto const& part, auto const& w) {
                 return inner_products(part, w, update(of_direction), update(true), r());
               },
               [&](Transfer::Work const& work) { at_once(work); })
        .await();
  }

  /// Looks for pockets, unless they are known. If there are any, it takes their means out of p and
  /// the residual, and returns true. The mean `removed` has been taken out of the residual already,
  /// and finer boxes cover the cells in `covered`.
  bool balance(bool singular, double removed, SolveReport& report,
               std::vector<Region<3>> const& covered = {}) const {
    if constexpr (Medium::closes_faces) {
      if (!std::exchange(own.knows_pockets, true)) own.pockets.find(medium.weights);
      // A singular problem is a pocket as a whole, which needs no special care.
      if (own.pockets.count() > (singular ? 1 : 0)) {
        balance_pockets(own.grid, own.pockets, p, r(), b, singular, removed,
                        {covered, own.multigrid.finest().spare}, report);
        return true;
      }
    }
    return false;
  }

  void finish() const {
    if (!std::exchange(own.has_sent_p, false)) exchange_ghosts(own.grid, p);
  }

  /// Joins reduce_part(cells, w) over this rank's cells. in_boxes(work) calls work for boxes that
  /// make those up, and may exchange ghosts meanwhile.
  template <int N, int S>
  Pending<N, S> over(auto const& reduce_part, auto const& in_boxes) const {
    Pending<N, S> total{.shared = true};
    in_boxes([&](Region<3> const& box) {
      medium.each_part(resized<D>(box),
                       [&](auto const& part, auto const& w) { total.join(reduce_part(part, w)); });
    });
    return total;
  }

  void at_once(Transfer::Work const& work) const { work(resized<3>(share_of(own.grid.cells()))); }

  template <int N, int S>
  Pending<N, S> change_p(auto const& reduce_part) const {
    own.has_sent_p = sends_early;
    return over<N, S>(reduce_part, [&](Transfer::Work const& work) {
      sends_early ? own.multigrid.finest().halo_to({ghosts, ghosts, true}).after(raw_field(p), work)
                  : at_once(work);
    });
  }
};

template <class T, int D, bool Absorbs = false>
class PoissonSolver {
 public:
  explicit PoissonSolver(Grid<D> const& grid, Films<T, D> const& films = {})
      : own_{grid, Multigrid<T, D, Absorbs>(grid, films)} {}

  /// Must be called before the first solve, and whenever the weights change.
  void set_weights(auto const& medium) {
    own_.set_weights(medium);
    own_.knows_pockets = false;
  }

  /// After writing to this field, call `absorption_changed`.
  Field<T, D> const& absorption() const { return own_.multigrid.finest().c; }
  void absorption_changed() const { own_.multigrid.coarsen_absorption(); }

  /// Improves p, as PoissonIteration::solve does.
  template <class Medium, class Rhs>
  SolveReport solve(Field<T, D> const& p, Medium const& medium, Rhs const& b, Tolerance tolerance,
                    bool singular) {
    return iteration_.solve(GridSystem<T, D, Absorbs, Medium, Rhs>{own_, p, medium, b}, tolerance,
                            singular);
  }

  void serialize(Archive& archive) { iteration_.serialize(archive); }

 private:
  PoissonGrid<T, D, Absorbs> own_;
  PoissonIteration<T, D> iteration_;
};

}  // namespace nuphar::detail
