// The steps of a multigrid cycle, each as a formula on one cell.
#pragma once

#include <cmath>

#include "nuphar/grid/layout.hpp"
#include "nuphar/poisson/level_geometry.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// Calls visit(K) for each corner of a cell, or for each of its children.
template <int D>
NUPHAR_INLINE void each_corner(auto const& visit) {
  each<(1 << D)>([&](auto n) { visit(corner_of<D>(n)); });
}

/// Gives the weight of the coarse face (I, j). It conducts as much as the fine faces in it do
/// together, but over the longer distance between the coarse cells.
template <class T, int D>
NUPHAR_INLINE T coarsened(LevelGeometry<D> const& fine, LevelGeometry<D> const& coarse,
                          auto const& w, Films<T, D> const& films, Index<D> const& I, int j) {
  int const face = min(2 * I[j], fine.grid.size[j]);
  T total = 0;
  each_corner<D>([&](Index<D> const& K) {
    Index<D> const child = 2 * I + K;
    if (K[j] == 0 && fine.grid.cells().contains(with(child, j, 0))) {
      total += w(with(child, j, face), j);
    }
  });
  bool const meets_itself = coarse.grid.periodic[j] && coarse.grid.size[j] == 1;
  return meets_itself ? T(0) : total * films.gap(fine, face, j) / films.gap(coarse, I[j], j);
}

/// Gives the sum of r over the children of coarse cell I.
template <class T, int D>
NUPHAR_INLINE T restricted(auto const& r, Index<D> const& I) {
  T total = 0;
  each_corner<D>([&](Index<D> const& K) { total += r(2 * I + K); });
  return total;
}

/// Writes the values for the children of coarse cell I into a field of the finer level.
template <class T, int D>
NUPHAR_INLINE void store_children(auto const& fine, Index<D> const& I,
                                  Vec<T, (1 << D)> const& values) {
  each<(1 << (D - 1))>([&](auto n) {
    store_pair(fine(2 * I + corner_of<D>(2 * n)), values[2 * n], values[2 * n + 1]);
  });
}

/// Interpolates z linearly to the children of coarse cell I, which are the fine cells in it. The
/// slope towards a face shrinks as that face closes, so nothing is taken from behind a wall.
template <class T, int D>
class Prolongation {
 public:
  using Children = Vec<T, (1 << D)>;

  Prolongation() = default;

  NUPHAR_INLINE Prolongation(LevelGeometry<D> const& coarse, LevelGeometry<D> const& fine,
                             auto const& w, Films<T, D> const& films, Index<D> const& I)
      : I_(I) {
    each<D>([&](auto j) {
      T const low = w(I, j);
      T const high = w(I + delta(j), j);
      T const open = max(low * films.gap(coarse, I[j], j), high * films.gap(coarse, I[j] + 1, j));
      T const per_open = open > 0 ? reciprocal(open) : T(0);
      // A child's centre lies half of its sibling's width from the parent's.
      T const first = T(fine.cell_width(2 * I[j], j));
      T const second = T(fine.cell_width(2 * I[j] + 1, j));
      down_[j] = second * per_open * low;
      up_[j] = first * per_open * high;
      has_second_[j] = min(second, T(1));
    });
  }

  /// A narrow cell lacks a child, whose place is a ghost and must stay zero.
  NUPHAR_INLINE Children operator()(auto const& z) const {
    T const centre = z(I_);
    auto const down = vec<D>([&](auto j) -> T { return down_[j] * (z(I_ - delta(j)) - centre); });
    auto const up = vec<D>([&](auto j) -> T { return up_[j] * (z(I_ + delta(j)) - centre); });
    return vec<(1 << D)>([&](auto n) -> T {
      Index<D> const K = corner_of<D>(n);
      return product<D>([&](auto j) { return K[j] == 0 ? T(1) : has_second_[j]; }) *
             (centre + sum<D>([&](auto j) { return K[j] == 0 ? T(down[j]) : T(up[j]); }));
    });
  }

  NUPHAR_INLINE void store(Children const& values, auto const& out) const {
    store_children(out, I_, values);
  }

 private:
  Index<D> I_;
  Vec<T, D> down_;
  Vec<T, D> up_;
  Vec<T, D> has_second_;
};

/// Gives z in cell I after a Jacobi sweep with the factor omega.
template <class T, int D>
NUPHAR_INLINE T relaxed(auto const& w, auto const& r, auto const& z, Index<D> const& I, T omega) {
  T const d = diagonal(w, I);
  T const defect = r(I) - poisson(w, z, I);
  return z(I) + (d > 0 ? omega * reciprocal(d) : T(0)) * defect;
}

/// The factors of some Jacobi sweeps. They are Chebyshev's, for the eigenvalues from
/// `lowest` to 2.
template <class T>
struct Sweeps {
  int count = 0;
  Vec<T, 8> omega{};

  Sweeps() = default;

  Sweeps(int sweeps, double lowest) : count(sweeps) {
    for (int k = 0; k < count; ++k)
      omega[k] = T(2 / (2 + lowest + (2 - lowest) * std::cos(pi * (k + 0.5) / count)));
  }
};

/// Gives the sweeps of a coarse level. The next level cannot see the eigenvalues above 1/D, and
/// falls short on those just below.
template <class T, int D>
Sweeps<T> coarse_sweeps() {
  return {4, 0.3 / D};
}

/// The sweeps of one cycle.
template <class T>
struct Schedule {
  Sweeps<T> finest;
  Sweeps<T> second;
  Sweeps<T> others;
  /// These sweeps cover only the band of moving bodies, and come before those of the finest level.
  Sweeps<T> band;
  /// On a refined grid, these take the place of `finest` on a patch that has boxes.
  Sweeps<T> parents;

  template <int D>
  NUPHAR_INLINE Sweeps<T> const& operator()(LevelGeometry<D> const& geometry) const {
    return geometry.width == 1 ? finest : (geometry.width == 2 ? second : others);
  }
};

}  // namespace nuphar::detail
