// Solves -div(w grad p) = b by multigrid cycles. If those stall, it goes on by conjugate gradients,
// with the cycle as their preconditioner.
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

namespace nuphar::detail {

/// The right-hand side in one cell. Its scale is the length of the vector `terms`, which holds the
/// sizes of the terms that it is made of.
template <class T>
struct Source {
  T value;
  Vec<T, 3> terms;
};

/// Gives the factor that numbers of this size need before they are squared in single precision, so
/// that their squares, and those of numbers 1e9 times smaller, neither underflow nor overflow. The
/// factor is a power of two, and so changes no digit.
inline double boost_for_squares(double size) {
  if (size < 0x1p-30) return 0x1p80;
  return size > 0x1p50 ? 0x1p-80 : 1;
}

/// A right-hand side may overload this, with a cheaper form of itself for some cells.
template <class Cells, class Rhs>
Rhs const& source_in(Cells const& /*cells*/, Rhs const& b) {
  return b;
}

/// Sets r = b - A p. Gives the count of open cells, the sums of r, r^2 and p over them, and the
/// square of the largest scale of b. In this file, numbers are multiplied by `boost` before they
/// are squared.
template <class T, int D, class Cells, class Weights, class Rhs>
Vec<double, 5> form_residual(Cells const& cells, Weights const& w, Field<T, D> const& p,
                             Rhs const& b, Field<T, D> const& r, T boost) {
  return reduce_terms<5, 4>(
      traffic<T>("residual", D + 2), cells,
      KOKKOS_LAMBDA(Index<D> I) {
        Source<T> const source = b(I);
        T const open = diagonal(w, I) > 0 ? 1 : 0;
        return Vec<T, 4>{open, open * (source.value - poisson(w, p, I)), open * p(I),
                         sum<D>([&](auto j) { return square(boost * source.terms[j]); })};
      },
      KOKKOS_LAMBDA(Index<D> I, Vec<T, 4> const& v) {
        r(I) = v[1];
        return Vec<T, 5>{v[0], v[1], square(boost * v[1]), v[2], v[3]};
      });
}

/// An update that adds step * direction - level to p, and also takes `mean` out of r.
template <class T, int D>
struct Update {
  Field<T, D> direction;
  T step;
  T level;
  T mean;
};

/// Applies the update to p and r. Gives the sums of the new r, r^2 and p.
template <class T, int D, class Cells, class Weights>
Vec<double, 3> apply_update(Cells const& cells, Weights const& w, Update<T, D> const& update,
                            Field<T, D> const& p, Field<T, D> const& r, T boost) {
  return reduce_terms<3, 3>(
      traffic<T>("correct", 5), cells,
      KOKKOS_LAMBDA(Index<D> I) {
        T const open = diagonal(w, I) > 0 ? 1 : 0;
        return Vec<T, 3>{
            p(I) + open * (update.step * update.direction(I) - update.level),
            r(I) - open * (update.step * poisson(w, update.direction, I) + update.mean), open};
      },
      KOKKOS_LAMBDA(Index<D> I, Vec<T, 3> const& v) {
        p(I) = v[0];
        r(I) = v[1];
        return Vec<T, 3>{v[1], square(boost * v[1]), v[2] * v[0]};
      });
}

/// Adds z to p after one more Jacobi sweep, less `level`. Gives the sum of the squares of the
/// residual before that sweep, which only lowers it.
template <class T, int D, class Cells, class Weights>
Vec<double, 1> final_sweep(Cells const& cells, Weights const& w, Field<T, D> const& z, T level,
                           Field<T, D> const& p, Field<T, D> const& r, T boost) {
  return reduce_terms<1, 1>(
      traffic<T>("final sweep", 4), cells,
      KOKKOS_LAMBDA(Index<D> I) {
        T const open = diagonal(w, I) > 0 ? 1 : 0;
        return Vec<T, 2>{p(I) + open * (relaxed(w, r, z, I, T(2) / 3) - level),
                         open * (r(I) - poisson(w, z, I))};
      },
      KOKKOS_LAMBDA(Index<D> I, Vec<T, 2> const& v) {
        p(I) = v[0];
        return Vec<T, 1>{square(boost * v[1])};
      });
}

/// Gives the inner products x . A y and x . r.
template <class T, int D, class Cells, class Weights>
Vec<double, 2> inner_products(Cells const& cells, Weights const& w, Field<T, D> const& x,
                              Field<T, D> const& y, Field<T, D> const& r) {
  return reduce_terms<2, 2>(
      traffic<T>("inner products", 3), cells, KOKKOS_LAMBDA(Index<D> I) {
        return double{x(I)} * Vec<double, 2>{poisson(w, y, I), r(I)};
      });
}

template <class T, int D>
void add_scaled(Grid<D> const& grid, Field<T, D> const& x, T factor, Field<T, D> const& y) {
  assign(
      traffic<T>("new direction", 3), grid.cells().grown(1), y,
      KOKKOS_LAMBDA(Index<D> I) { return x(I) + factor * y(I); });
}

template <class T, int D>
class PoissonSolver {
 public:
  explicit PoissonSolver(Grid<D> const& grid) : grid_(grid), multigrid_(grid), pockets_(grid) {}

  /// Gives two fields that hold nothing between solves. Their ghosts on fixed sides must stay zero.
  Vec<Field<T, D>, 2> scratch() { return {multigrid_.finest().z, multigrid_.finest().spare}; }

  /// Must be called before the first solve, and whenever the weights change, with the region of the
  /// faces that changed. With `store`, stored_weights then gives the weights of all faces.
  void set_weights(auto const& medium, std::optional<Region<D>> changed = {}, bool store = false) {
    multigrid_.set_weights(medium.weights, changed.value_or(grid_.corners()), store);
    knows_pockets_ = false;
  }

  FaceField<T, D> const& stored_weights() const { return multigrid_.finest().w; }

  /// Improves p, whose ghosts must be filled, by at least one cycle. b(I) gives a Source. With no
  /// open fixed side the problem is `singular`: the mean of b is then left out, and that of p is
  /// kept near zero.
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
  static constexpr int most_idle_cycles = 3;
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
    double last_halved = first;
    int idle_cycles = 0;
    bool balanced = false;
    while (std::isfinite(report.residual) && report.cycles < most_cycles) {
      bool const suspects_pockets = has_pockets_ || idle_cycles >= most_idle_cycles;
      if (suspects_pockets && !std::exchange(balanced, true) &&
          balance(p, medium, b, singular, report.imbalance / cells, report)) {
        apply({z, 0, 0, 0});
        energy = 0;
      }
      if (singular && std::abs(mean) > 0.01 * target) {
        report.imbalance += mean * cells;
        apply({z, 0, 0, T(mean)});
      }
      if (report.residual == 0) break;
      double const before = report.residual;
      if (++report.cycles == 1 && may_take_light_cycle && before <= target) {
        multigrid_.cycle(medium, schedule(0));
        auto const squares = over<Reduction<1, 1>>(medium, [&](auto const& part, auto const& w) {
          return final_sweep(part, w, z, T(level), p, r, boost_);
        });
        report.residual = std::sqrt(squares[0] / cells) / boost_;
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
      // Thin walls only slow the solve down, whereas an unbalanced pocket brings it to a halt.
      idle_cycles = telling && report.residual > stall * last_halved ? idle_cycles + 1 : 0;
      if (idle_cycles == 0) last_halved = report.residual;
    }
    exchange_ghosts(grid_, p);
    report.left_out = max(report.left_out, abs(report.imbalance) / cells);
    report.converged = report.residual <= target && std::isfinite(report.residual);
    return report;
  }

  /// Looks for pockets, unless they are known for the present weights. If there are any, it takes
  /// their means out of p and the residual, and returns true.
  template <class Medium>
  bool balance(Field<T, D> const& p, Medium const& medium, auto const& b, bool singular,
               double removed, SolveReport& report) {
    if constexpr (Medium::closes_faces) {
      if (!std::exchange(knows_pockets_, true)) pockets_.find(medium.weights);
      // A singular problem is a pocket as a whole, which needs no special care.
      has_pockets_ = pockets_.count() > (singular ? 1 : 0);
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
  Multigrid<T, D> multigrid_;
  bool conjugate_ = false;  ///< After one stall, all solves use conjugate gradients.
  Field<T, D> direction_;
  T boost_ = 1;  ///< The factor on all that is squared in the present solve.
  Pockets<D> pockets_;
  bool knows_pockets_ = false;  ///< Whether they have been looked for with the present weights.
  /// Pockets are first looked for when a solve halts, and then in each solve while there are any.
  bool has_pockets_ = false;
};

}  // namespace nuphar::detail
