// Solves c p - div(w grad p) = b by multigrid cycles. If those stall, it goes on by conjugate
// gradients, with the cycle as their preconditioner. The residual is formed once and then updated,
// so the iteration does not meet the round-off of p, and b is never stored.
//
// This file decides what to do next, and a system does it. That is the GridSystem of solver.hpp for
// one grid, or the NestedSystem of nested.hpp for a refined grid.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "nuphar/grid/archive.hpp"
#include "nuphar/poisson/habit.hpp"
#include "nuphar/poisson/report.hpp"
#include "nuphar/poisson/residual.hpp"

namespace nuphar::detail {

/// What a system tells of its residual r and its solution p. Squares are taken after the boost.
struct ResidualSums {
  double r = 0;
  double r_squares = 0;
  double p = 0;

  /// The base grid's sums of r and p already stand for the cells of its boxes.
  void add_box(ResidualSums const& box) { r_squares += box.r_squares; }
};

/// What it tells of them at the start of a solve.
struct FirstSums : ResidualSums {
  double cells = 0;          ///< The open cells whose squares are summed.
  double volume = 0;         ///< The open cells over which r and p are summed.
  double scale_squared = 0;  ///< The square of the largest scale of the right-hand side.

  void add_box(FirstSums const& box) {
    r_squares += box.r_squares;
    cells += box.cells;
    scale_squared = max(scale_squared, box.scale_squared);
  }
};

/// An update adds `step` times the cycle's result, or times the search direction, to p. It also
/// takes `level` out of p, and `mean` out of r.
struct Change {
  bool along_direction = false;
  double step = 0;
  double level = 0;
  double mean = 0;
};

/// A system calls this after it has launched all that changes r, and before it waits for the sums.
using Meanwhile = std::function<void()>;

/// Tells when a solve has come to a halt. Thin walls only slow a solve down, whereas an unbalanced
/// pocket keeps its residual from falling at all.
class HaltWatch {
 public:
  explicit HaltWatch(double first_residual) : last_halved_(first_residual) {}

  /// Takes the residuals before and after the pockets were balanced. If those were not the cause,
  /// conjugate gradients need a long run without restarts.
  void restart(double before, double after) {
    *this = HaltWatch(after);
    if (!(after < before / 2)) patience_ = 30;
  }

  /// Takes the residual after a cycle. Only a `telling` cycle can be expected to lower it.
  void note(double residual, bool telling) {
    idle_cycles_ = telling && residual > last_halved_ / 2 ? idle_cycles_ + 1 : 0;
    if (idle_cycles_ == 0) last_halved_ = residual;
  }

  bool has_halted() const { return idle_cycles_ >= patience_; }

 private:
  double last_halved_;
  int patience_ = 3;  ///< A halt is so many cycles in which the residual fails to halve.
  int idle_cycles_ = 0;
};

template <class T, int D>
class PoissonIteration {
 public:
  /// With `conjugate`, it uses conjugate gradients from the first cycle on. Whether it
  /// `anticipates` cycles changes no result.
  explicit PoissonIteration(bool conjugate = false, bool anticipates = on_gpu)
      : conjugate_(conjugate), anticipates_(anticipates) {}

  /// Improves the system's p by at least one cycle. With no open fixed side and no c, the problem
  /// is `singular`: the mean of b is then left out, and that of p is kept near zero.
  SolveReport solve(auto const& system, Tolerance tolerance, bool singular) {
    habit_.start_solve();
    SolveReport const first = attempt(system, tolerance, singular, system.has_light_cycle());
    if (first.converged || first.cycles != 1 || !std::isfinite(first.residual)) return first;
    SolveReport second = attempt(system, tolerance, singular, false);
    ++second.cycles;
    return second;
  }

  void serialize(Archive& archive) {
    archive.record("flow/solver", conjugate_);
    has_pockets_ = archive.takes("flow/pockets", has_pockets_);
    if (has_pockets_) archive.record("flow/pockets", has_pockets_);
  }

 private:
  static constexpr double stall = 0.5;
  static constexpr int full_sweeps = 4;
  static constexpr double usual_gain = 12;  ///< A full cycle divides the residual by this, or more.
  static constexpr int band_sweeps = 8;
  /// This size is the same on every back end, so that all take the same cycles.
  static constexpr int small_grid = 1 << 19;

  /// Gives how many sweeps on the finest level the report's latest cycle should take. The first two
  /// take fewer if that is likely to reach the target. A small grid takes more, since they cost
  /// little beside the launches.
  int sweeps_for(SolveReport const& report, std::int64_t cells) const {
    double const need =
        report.cycles <= 2 && !conjugate_ ? report.residual / report.target : infinity;
    double const gain =
        report.cycles == 1 ? usual_gain : min(report.first_residual / report.residual, usual_gain);
    for (int sweeps = 2; sweeps < full_sweeps; ++sweeps) {
      if (need < std::pow(gain, 1.0 * sweeps / full_sweeps)) return sweeps;
    }
    return cells <= small_grid ? 6 : full_sweeps;
  }

  /// What the first cycle leaves is smooth, and later cycles fall a little short of it.
  static double plain_step(int cycle) { return cycle > 1 ? 1.04 : 1; }

  static Schedule<T> schedule(int finest, int band = 0) {
    Sweeps<T> const coarse = coarse_sweeps<T, D>();
    // A parent is also a coarse level of its boxes, and can serve as one if it has sweeps to spare.
    return {.finest = {finest, 1.1 / D},
            .second = finest < full_sweeps ? Sweeps<T>(2, 1.0 / D) : coarse,
            .others = coarse,
            .band = {band, 0.1},
            .parents = {finest, (finest > full_sweeps ? 0.4 : 1.1) / D}};
  }

  /// Gives the residual at which a solve stops. A thorough one aims below its target, but gives
  /// that up after many cycles.
  static double aim_of(SolveReport const& report, Tolerance const& tolerance) {
    if (!tolerance.thorough || report.cycles >= 80) return report.target;
    return clamp(report.first_residual / 20, report.target / 100, report.target);
  }

  double root_of(double squares) const { return std::sqrt(squares) / boost_; }

  /// A GPU would stand idle while the host decides on the next cycle. So it starts on the cycle
  /// that recent solves took at this point. That changes neither p nor r, so a wrong guess costs
  /// only time, which on a large grid would be more than a right one saves.
  void anticipate(auto const& system) {
    begun_ = anticipates_ && system.cells() <= 1 << 25 ? habit_.next_sweeps() : std::nullopt;
    if (begun_) system.descend(schedule(*begun_));
  }

  void cycle(auto const& system, int sweeps, int band = 0) {
    habit_.note(sweeps);
    if (!begun_ || (*begun_ != sweeps && system.descent_varies())) system.descend(schedule(sweeps));
    system.ascend(schedule(sweeps, band));
  }

  ResidualSums apply(auto const& system, Change const& change) {
    return system.apply(change, boost_, [&] { anticipate(system); });
  }

  /// Forms the first residual and chooses the boost, which takes a second pass only in extreme
  /// units.
  FirstSums start(auto const& system) {
    for (boost_ = 1;;) {
      FirstSums sums = system.form_residual(boost_, [&] { anticipate(system); });
      sums.cells = max(sums.cells, 1.0);
      sums.volume = max(sums.volume, 1.0);
      T const needed =
          T(boost_for_squares(root_of(max(sums.r_squares / sums.cells, sums.scale_squared))));
      if (boost_ != 1 || needed == 1) return sums;
      boost_ = needed;
    }
  }

  /// Runs the cycles. If p meets the tolerance already and `may_take_light_cycle` is set, it takes
  /// only one cycle with a single sweep on the finest level. That may leave the residual above the
  /// target.
  SolveReport attempt(auto const& system, Tolerance tolerance, bool singular,
                      bool may_take_light_cycle) {
    FirstSums const sums = start(system);
    double const first = root_of(sums.r_squares / sums.cells);
    double const scale = root_of(sums.scale_squared);
    // The target cannot be below the round-off of the first residual, nor so low that it or its
    // square underflows.
    double const tiny = std::numeric_limits<T>::min();
    double const target =
        std::max({tolerance.absolute, tolerance.relative * scale, tolerance.reduction * first,
                  std::numeric_limits<T>::epsilon() * first, std::sqrt(tiny) / boost_, tiny});
    SolveReport report{.first_residual = first, .target = target, .scale = scale};
    double const aim = aim_of(report, tolerance);
    double mean = 0;
    double level = 0;
    auto const note = [&](ResidualSums const& now) {
      mean = now.r / sums.volume;
      level = singular ? now.p / sums.volume : 0;
      report.residual = root_of(now.r_squares / sums.cells);
    };
    note(sums);

    double energy = 0;
    HaltWatch progress(first);
    bool balanced = false;
    while (std::isfinite(report.residual) && report.cycles < tolerance.most_cycles) {
      // Pockets are first looked for when a solve halts, and then in each solve while there are
      // any. A large imbalance leaves its round-off behind, which may halt the solve again.
      if ((has_pockets_ && !balanced) || progress.has_halted()) {
        double const removed = std::exchange(balanced, true) ? 0 : report.imbalance / sums.volume;
        double const unbalanced = report.residual;
        begun_.reset();
        has_pockets_ = system.balance(singular, removed, report);
        if (has_pockets_) {
          note(apply(system, {}));
          energy = 0;
        }
        progress.restart(unbalanced, report.residual);
      }
      if (singular && std::abs(mean) > 0.01 * aim) {
        report.imbalance += mean * sums.volume;
        note(apply(system, {.mean = mean}));
      }
      if (report.residual == 0) break;
      double const before = report.residual;
      if (++report.cycles == 1 && may_take_light_cycle && before <= aim) {
        cycle(system, 0);
        report.residual = root_of(system.end_light_cycle(T(level), boost_) / sums.cells);
        break;
      }
      int const sweeps = sweeps_for(report, system.cells());
      cycle(system, sweeps, report.cycles == 1 ? band_sweeps : 0);
      double const step = conjugate_ ? conjugate(system, energy) : plain_step(report.cycles);
      note(apply(system, {.along_direction = conjugate_, .step = step, .level = level}));
      if (report.residual <= aim_of(report, tolerance)) break;
      // The first cycle trades smooth error for rough, which may well raise the residual.
      bool const telling = report.cycles > 1 && sweeps >= full_sweeps;
      if (telling && report.residual > stall * before) conjugate_ = true;
      progress.note(report.residual, telling);
    }
    system.finish();
    report.left_out = max(report.left_out, abs(report.imbalance) / sums.volume);
    report.converged = report.residual <= target && std::isfinite(report.residual);
    return report;
  }

  /// Makes the cycle's result conjugate to the last search direction, and gives the best step along
  /// that new direction d. This flexible form allows for the cycle not being symmetric. `energy` is
  /// d . A d, and zero at first.
  static double conjugate(auto const& system, double& energy) {
    system.turn_direction(T(energy > 0 ? -system.products(false)[0] / energy : 0));
    auto const d = system.products(true);
    energy = d[0];
    return energy > 0 ? d[1] / energy : 0;
  }

  bool conjugate_;  ///< After one stall, all solves use conjugate gradients.
  bool anticipates_;
  bool has_pockets_ = false;
  T boost_ = 1;  ///< The factor on all that is squared in the present solve.
  Habit habit_;
  std::optional<int> begun_;  ///< The sweeps of a cycle whose descent has seen the present r.
};

}  // namespace nuphar::detail
