// Geometric multigrid for -div(w grad z) = r, in finite-volume form, on any cell counts.
#pragma once

#include <array>
#include <vector>

#include "nuphar/poisson/level.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// Calls visit(K) for each K of zeros and ones: the corners of a cell, or its children.
template <int D>
NUPHAR_INLINE void each_corner(auto const& visit) {
  each<(1 << D)>([&](auto bits) { visit(vec<D>([&](auto j) { return (bits >> j) & 1; })); });
}

/// A coarse face conducts as the fine faces in it do together, over its longer gap.
template <class T, int D, class Weights>
void coarsen(Scale<D> const& fine, Weights const& w, Level<T, D> const& level) {
  Scale<D> const coarse = level.scale;
  Region<D> const cells = level.cells;
  auto const out = level.w;
  for_each(
      "coarsen weights", level.corners(), KOKKOS_LAMBDA(Index<D> I) {
        each<D>([&](auto j) {
          if (!cells.contains(with(I, j, cells.lower[j]))) return;
          int const face = min(2 * I[j], fine.grid.size[j]);
          T total = 0;
          each_corner<D>([&](Index<D> const& K) {
            Index<D> const child = 2 * I + K;
            if (K[j] == 0 && fine.grid.cells().contains(with(child, j, 0))) {
              total += w(with(child, j, face), j);
            }
          });
          bool const meets_itself = coarse.grid.periodic[j] && coarse.grid.size[j] == 1;
          out(I, j) = meets_itself ? T(0) : total * T(fine.gap(face, j)) / T(coarse.gap(I[j], j));
        });
      });
}

template <class T, int D>
void restrict_residual(Level<T, D> const& fine, Level<T, D> const& coarse) {
  auto const r = fine.r;
  assign(
      "restrict", coarse.cells, coarse.r, KOKKOS_LAMBDA(Index<D> I) {
        T total = 0;
        each_corner<D>([&](Index<D> const& K) { total += r(2 * I + K); });
        return total;
      });
}

/// Interpolates z linearly to the children of each coarse cell. The slope towards a side shrinks
/// as that side closes, so nothing is taken from behind a wall.
template <class T, int D>
void prolong(Level<T, D> const& coarse, Level<T, D> const& fine) {
  Scale<D> const scale = coarse.scale;
  Scale<D> const child_scale = fine.scale;
  auto const w = coarse.w;
  auto const z = coarse.z;
  auto const out = fine.z;
  for_each(
      "prolong", coarse.cells, KOKKOS_LAMBDA(Index<D> I) {
        T const centre = z(I);
        auto const change = vec<D>([&](auto j) {
          T const low = w(I, j);
          T const high = w(I + delta(j), j);
          T const open = max(low * T(scale.gap(I[j], j)), high * T(scale.gap(I[j] + 1, j)));
          T const per_open = open > 0 ? divide_fast(T(1), open) : T(0);
          // A child's centre lies half of its sibling's width from the parent's.
          T const first = T(child_scale.cell_width(2 * I[j], j));
          T const second = T(child_scale.cell_width(2 * I[j] + 1, j));
          return Vec<T, 2>{second * per_open * low * (z(I - delta(j)) - centre),
                           first * per_open * high * (z(I + delta(j)) - centre)};
        });
        each_corner<D>([&](Index<D> const& K) {
          // The missing child of a narrow cell is a ghost, and must stay zero.
          T const value = centre + sum<D>([&](auto j) { return change[j][K[j]]; });
          out(2 * I + K) = child_scale.grid.cells().contains(2 * I + K) ? value : T(0);
        });
      });
}

/// A Jacobi sweep with the factor omega, from z to `spare`.
template <class T, int D, class Cells, class Weights>
void relax(Level<T, D> const& level, Cells const& cells, Weights const& w, T omega) {
  auto const r = level.r;
  auto const z = level.z;
  assign(
      level.scale.width == 1 ? "relax" : "relax coarse", cells, level.spare,
      KOKKOS_LAMBDA(Index<D> I) {
        T const d = diagonal(w, I);
        T const defect = r(I) - poisson(w, z, I);
        return z(I) + (d > 0 ? divide_fast(omega, d) : T(0)) * defect;
      });
}

template <class T, int D>
class Multigrid {
 public:
  explicit Multigrid(Grid<D> const& grid) {
    levels_.emplace_back(Scale<D>(grid), partition_of(grid));
    while (levels_.back().scale.grid.cells().size() > 1) {
      levels_.push_back(levels_.back().next());
    }
    // Chebyshev's factors for the eigenvalues, from 1/D to 2, that the next level cannot see.
    for (int k = 0; k < sweeps; ++k) {
      double const node = std::cos(pi * (k + 0.5) / sweeps);
      omega_[k] = T(2 / ((2 + 1.0 / D) + (2 - 1.0 / D) * node));
    }
  }

  Level<T, D>& finest() { return levels_.front(); }

  /// Derives the coarse levels' weights. Call it whenever the finest level's change.
  template <class Weights>
  void set_weights(Weights const& w) {
    if (levels_.size() > 1) coarsen(levels_[0].scale, w, levels_[1]);
    for (std::size_t l = 2; l < levels_.size(); ++l) {
      auto const& before = levels_[l - 1];
      auto const& level = levels_[l];
      level.deal ? level.deal->w(raw_field(before.w), raw_field(level.w))
                 : coarsen(before.scale, before.w, level);
    }
  }

  /// One cycle, which leaves in the finest z an estimate of the solution for the finest r. It
  /// restricts r all the way down to one cell, and smooths only on the way up.
  template <class Medium>
  void cycle(Medium const& medium) {
    for (std::size_t l = 1; l < levels_.size(); ++l) {
      auto const& before = levels_[l - 1];
      auto const& level = levels_[l];
      level.deal ? level.deal->r(raw_field(before.r), raw_field(level.r))
                 : restrict_residual(before, level);
    }
    levels_.back().z.fill(T(0));
    for (std::size_t l = levels_.size() - 1; l > 0; --l) {
      auto const& before = levels_[l - 1];
      auto& level = levels_[l];
      bool const was_dealt_out = l + 1 < levels_.size() && levels_[l + 1].deal;
      if (!was_dealt_out) smooth(level, detail::Medium<FaceField<T, D>>{level.w});
      level.deal ? level.deal->z(raw_field(level.z), raw_field(before.z)) : prolong(level, before);
    }
    smooth(finest(), medium);
  }

 private:
  static constexpr int sweeps = 4;

  template <class Medium>
  void smooth(Level<T, D>& level, Medium const& medium) const {
    for (T const omega : omega_) {
      level.halo.during(raw_field(level.z), [&](Region<3> const& box) {
        medium.each_part(resized<D>(box),
                         [&](auto const& cells, auto const& w) { relax(level, cells, w, omega); });
      });
      std::swap(level.z, level.spare);
    }
    level.halo(raw_field(level.z));
  }

  std::vector<Level<T, D>> levels_;
  std::array<T, sweeps> omega_{};
};

}  // namespace nuphar::detail
