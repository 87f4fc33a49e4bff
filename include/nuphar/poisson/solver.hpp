// Solves c p - div(w grad p) = b by multigrid cycles. If those stall, it goes on by conjugate
// gradients, with the cycle as their preconditioner.
//
// The residual is formed once and then updated, so the iteration does not meet the round-off of p,
// and b is never stored.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "nuphar/grid/archive.hpp"
#include "nuphar/poisson/multigrid.hpp"
#include "nuphar/poisson/pocket_balance.hpp"
#include "nuphar/poisson/residual.hpp"

namespace nuphar::detail {

/// Tells when a solve has come to a halt. Thin walls only slow a solve down, whereas an unbalanced
/// pocket keeps its residual from falling at all.
class HaltWatch {
 public:
  explicit HaltWatch(double first_residual) : last_halved_(first_residual) {}

  /// Takes the residual after a cycle. Only a `telling` cycle can be expected to lower it.
  void note(double residual, bool telling) {
    idle_cycles_ = telling && residual > last_halved_ / 2 ? idle_cycles_ + 1 : 0;
    if (idle_cycles_ == 0) last_halved_ = residual;
  }

  bool has_halted() const { return idle_cycles_ >= 3; }

 private:
  double last_halved_;
  int idle_cycles_ = 0;
};

template <class T, int D, bool Absorbs = false>
class PoissonSolver {
 public:
  explicit PoissonSolver(Grid<D> const& grid, Films<T, D> const& films = {})
      : grid_(grid), multigrid_(grid, films), pockets_(grid) {}

  /// Gives two fields that hold nothing between solves. Their ghosts on fixed sides must stay zero.
  Vec<Field<T, D>, 2> scratch() { return {multigrid_.finest().z, multigrid_.finest().spare}; }

  /// Must be called before the first solve, and whenever the weights change, with the region of the
  /// faces that changed. With `store`, stored_weights then gives the weights of all faces.
  void set_weights(auto const& medium, std::optional<Region<D>> changed = {}, bool store = false) {
    multigrid_.set_weights(medium.weights, changed.value_or(grid_.corners()), store);
    knows_pockets_ = false;
  }

  FaceField<T, D> const& stored_weights() const { return multigrid_.finest().w; }

  /// After writing to this field, call `absorption_changed`.
  Field<T, D> const& absorption() const { return multigrid_.finest().c; }
  void absorption_changed() const { multigrid_.coarsen_absorption(); }

  /// Improves p, whose ghosts must be filled, by at least one cycle. b(I) gives a Source. With no
  /// open fixed side and no c, the problem is `singular`: the mean of b is then left out, and that
  /// of p is kept near zero.
  template <class Medium, class Rhs>
  SolveReport solve(Field<T, D> const& p, Medium const& medium, Rhs const& b, Tolerance tolerance,
                    bool singular) {
    SolveReport const first = attempt(p, medium, b, tolerance, singular, true);
    if (first.converged || first.cycles != 1 || !std::isfinite(first.residual)) return first;
    SolveReport second = attempt(p, medium, b, tolerance, singular, false);
    ++second.cycles;
    return second;
  }

  void serialize(Archive& archive) {
    bool conjugate = conjugate_;
    archive.record("flow/solver", conjugate);
    if (conjugate) start_conjugate();
    conjugate_ = conjugate;
    has_pockets_ = archive.takes("flow/pockets", has_pockets_);
    if (has_pockets_) archive.record("flow/pockets", has_pockets_);
  }

 private:
  static constexpr int most_cycles = 500;
  static constexpr double stall = 0.5;
  static constexpr int full_sweeps = 4;
  static constexpr int band_sweeps = 8;
  /// This size is the same on every back end, so that all take the same cycles.
  static constexpr int small_grid = 1 << 19;

  /// Gives how many sweeps on the finest level should divide the residual by `need`, if a full
  /// cycle has divided it by `gain`. A small grid takes more, since they cost little beside the
  /// launches.
  int sweeps_for(double need, double gain) const {
    for (int sweeps = 2; sweeps < full_sweeps; ++sweeps) {
      if (need < std::pow(min(gain, 9), 1.0 * sweeps / full_sweeps)) return sweeps;
    }
    return grid_.cells().size() <= small_grid ? 6 : full_sweeps;
  }

  static Schedule<T> schedule(int finest, int band = 0) {
    // The next level cannot see the eigenvalues above 1/D.
    return {{finest, 1.0 / D},
            {finest < full_sweeps ? 2 : full_sweeps, 1.0 / D},
            {full_sweeps, 1.0 / D},
            {band, 0.1}};
  }

  /// Forms the first residual and chooses the boost, which takes a second pass only in extreme
  /// units. Gives the count of open cells, the sums of r and p, the rms of r, and the scale of b.
  std::array<double, 5> start(Field<T, D> const& p, auto const& medium, auto const& b) {
    for (boost_ = 1;;) {
      auto const [count, r_sum, r_squares, p_sum, scale_squared] =
          over<Reduction<5, 4>>(medium, [&](auto const& cells, auto const& w) {
            return form_residual(cells, w, p, source_in(cells, b), multigrid_.finest().r, boost_);
          }).values;
      double const residual = std::sqrt(r_squares / max(count, 1.0)) / boost_;
      double const scale = std::sqrt(scale_squared) / boost_;
      T const needed = T(boost_for_squares(max(residual, scale)));
      if (boost_ != 1 || needed == 1) return {count, r_sum, p_sum, residual, scale};
      boost_ = needed;
    }
  }

  /// Runs the cycles. If p meets the tolerance already and `may_take_light_cycle` is set, it takes
  /// only one cycle with a single sweep on the finest level. That may leave the residual above the
  /// target.
  SolveReport attempt(Field<T, D> const& p, auto const& medium, auto const& b, Tolerance tolerance,
                      bool singular, bool may_take_light_cycle) {
    auto const& r = multigrid_.finest().r;
    auto const& z = multigrid_.finest().z;
    auto const [count, first_sum, p_sum, first, scale] = start(p, medium, b);
    double const cells = max(count, 1.0);
    // The target cannot be below the round-off of the first residual, nor so low that it or its
    // square underflows.
    double const tiny = std::numeric_limits<T>::min();
    double const target =
        std::max({tolerance.absolute, tolerance.relative * scale,
                  std::numeric_limits<T>::epsilon() * first, std::sqrt(tiny) / boost_, tiny});
    SolveReport report{
        .residual = first, .first_residual = first, .target = target, .scale = scale};
    double mean = first_sum / cells;
    double level = singular ? p_sum / cells : 0;
    auto const apply = [&](Update<T, D> const& update) {
      auto const [r_sum, r_squares, new_p_sum] =
          over<Reduction<3, 3>>(medium, [&](auto const& part, auto const& w) {
            return apply_update(part, w, update, p, r, boost_);
          }).values;
      mean = r_sum / cells;
      if (singular) level = new_p_sum / cells;
      report.residual = std::sqrt(r_squares / cells) / boost_;
    };

    double energy = 0;
    HaltWatch progress(first);
    bool balanced = false;
    while (std::isfinite(report.residual) && report.cycles < most_cycles) {
      // A large imbalance leaves its round-off behind, which may halt the solve again.
      if ((has_pockets_ && !balanced) || progress.has_halted()) {
        if (balance(p, medium, b, singular, std::exchange(balanced, true), cells, report)) {
          apply({z, 0, 0, 0});
          energy = 0;
        }
        progress = HaltWatch(report.residual);
      }
      if (singular && std::abs(mean) > 0.01 * target) {
        report.imbalance += mean * cells;
        apply({z, 0, 0, T(mean)});
      }
      if (report.residual == 0) break;
      double const before = report.residual;
      if (++report.cycles == 1 && may_take_light_cycle && before <= target) {
        report.residual = light_cycle(p, medium, T(level), cells);
        break;
      }
      int const sweeps = sweeps_for(report.cycles == 2 && !conjugate_ ? before / target : infinity,
                                    first / before);
      multigrid_.cycle(medium, schedule(sweeps, report.cycles == 1 ? band_sweeps : 0));
      Update<T, D> update = conjugate_ ? conjugate(medium, energy) : Update<T, D>{z, 1, 0, 0};
      update.level = T(level);
      apply(update);
      if (report.residual <= target) break;
      // The first cycle trades smooth error for rough, which may well raise the residual.
      bool const telling = report.cycles > 1 && sweeps >= full_sweeps;
      if (telling && report.residual > stall * before) start_conjugate();
      progress.note(report.residual, telling);
    }
    exchange_ghosts(grid_, p);
    report.left_out = max(report.left_out, abs(report.imbalance) / cells);
    report.converged = report.residual <= target && std::isfinite(report.residual);
    return report;
  }

  /// Improves p by the lightest kind of cycle, and subtracts `level` from it. Gives the rms of the
  /// residual over the open cells, of which there are `cells`.
  double light_cycle(Field<T, D> const& p, auto const& medium, T level, double cells) {
    auto const& finest = multigrid_.finest();
    multigrid_.cycle(medium, schedule(0));
    auto const squares = over<Reduction<1, 1>>(medium, [&](auto const& part, auto const& w) {
      return final_sweep(part, w, finest.z, level, p, finest.r, boost_);
    });
    return std::sqrt(squares[0] / cells) / boost_;
  }

  /// Looks for pockets, unless they are known for the present weights. If there are any, it takes
  /// their means out of p and the residual, and returns true. `again` tells that this solve has
  /// done so before.
  template <class Medium>
  bool balance(Field<T, D> const& p, Medium const& medium, auto const& b, bool singular, bool again,
               double cells, SolveReport& report) {
    if constexpr (Medium::closes_faces) {
      if (!std::exchange(knows_pockets_, true)) pockets_.find(medium.weights);
      // A singular problem is a pocket as a whole, which needs no special care.
      has_pockets_ = pockets_.count() > (singular ? 1 : 0);
      double const removed = again ? 0 : report.imbalance / cells;
      if (has_pockets_)
        balance_pockets(grid_, pockets_, p, multigrid_.finest().r, b, singular, removed, report);
    }
    return has_pockets_;
  }

  void start_conjugate() {
    if (!std::exchange(conjugate_, true)) direction_ = Field<T, D>("search direction", grid_);
  }

  template <class Rule>
  auto over(auto const& medium, auto const& reduce_part) const {
    auto total = Rule::identity();
    medium.each_part(share_of(grid_.cells()), [&](auto const& cells, auto const& w) {
      total = Rule::join(total, reduce_part(cells, w));
    });
    join_ranks(total.values, Rule::sums);
    return total;
  }

  /// Gives the best update along the cycle's result, made conjugate to the last direction. This
  /// flexible form allows for the cycle not being symmetric. `energy` is d . A d, and zero at
  /// first.
  Update<T, D> conjugate(auto const& medium, double& energy) {
    auto const& level = multigrid_.finest();
    auto const products = [&](Field<T, D> const& x) {
      return over<Reduction<2, 2>>(medium, [&](auto const& cells, auto const& w) {
        return inner_products(cells, w, x, direction_, level.r);
      });
    };
    add_scaled(grid_, level.z, T(energy > 0 ? -products(level.z)[0] / energy : 0), direction_);
    auto const d = products(direction_);
    energy = d[0];
    return {direction_, T(energy > 0 ? d[1] / energy : 0), 0, 0};
  }

  Grid<D> grid_;
  Multigrid<T, D, Absorbs> multigrid_;
  bool conjugate_ = false;  ///< After one stall, all solves use conjugate gradients.
  Field<T, D> direction_;
  T boost_ = 1;  ///< The factor on all that is squared in the present solve.
  Pockets<D> pockets_;
  bool knows_pockets_ = false;  ///< Whether they have been looked for with the present weights.
  /// Pockets are first looked for when a solve halts, and then in each solve while there are any.
  bool has_pockets_ = false;
};

}  // namespace nuphar::detail
