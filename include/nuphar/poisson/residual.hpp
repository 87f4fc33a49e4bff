// The loops over the finest grid that form the residual of a Poisson problem, and keep it up to
// date as the solution is improved. iteration.hpp decides when each of them runs.
#pragma once

#include "nuphar/exec/loops.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/poisson/steps.hpp"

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
Pending<5, 4> form_residual(Cells const& cells, Weights const& w, Field<T, D> const& p,
                            Rhs const& b, Field<T, D> const& r, T boost) {
  return start_reduction<5, 4>(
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
Pending<3, 3> apply_update(Cells const& cells, Weights const& w, Update<T, D> const& update,
                           Field<T, D> const& p, Field<T, D> const& r, T boost) {
  return start_reduction<3, 3>(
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
Pending<1, 1> final_sweep(Cells const& cells, Weights const& w, Field<T, D> const& z, T level,
                          Field<T, D> const& p, Field<T, D> const& r, T boost) {
  return start_reduction<1, 1>(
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
Pending<2, 2> inner_products(Cells const& cells, Weights const& w, Field<T, D> const& x,
                             Field<T, D> const& y, Field<T, D> const& r) {
  return start_reduction<2, 2>(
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

}  // namespace nuphar::detail
