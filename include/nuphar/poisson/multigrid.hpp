// Geometric multigrid for c z - div(w grad z) = r, in finite-volume form, on any cell counts.
#pragma once

#include <algorithm>
#include <vector>

#include "nuphar/poisson/halved_medium.hpp"
#include "nuphar/poisson/small_levels.hpp"
#include "nuphar/poisson/two_sweeps.hpp"

namespace nuphar::detail {

template <class T, int D, class Weights>
void store_weights(Region<D> const& corners, Weights const& w, FaceField<T, D> const& out) {
  assign(
      traffic<T>("store weights", D), corners, out,
      KOKKOS_LAMBDA(Index<D> I) { return vec<D>([&](auto j) { return value_of(w(I, j)); }); });
}

template <class T, int D, class Weights>
void coarsen(LevelGeometry<D> const& fine, Weights const& w, MultigridLevel<T, D> const& level,
             Region<D> const& part, Films<T, D> const& films) {
  LevelGeometry<D> const coarse = level.geometry;
  Region<D> const cells = level.cells;
  auto const out = level.w;
  for_each(
      traffic<T>("coarsen weights", D), part, KOKKOS_LAMBDA(Index<D> I) {
        each<D>([&](auto j) {
          if (cells.contains(with(I, j, cells.lower[j])))
            out(I, j) = coarsened<T>(fine, coarse, w, films, I, j);
        });
      });
}

/// Sums the values of the level before into a field of this level.
template <class T, int D>
void restrict_to(MultigridLevel<T, D> const& level, Field<T, D> const& from,
                 Field<T, D> const& to) {
  if (level.redistribution) return level.redistribution->r(raw_field(from), raw_field(to));
  assign(
      traffic<T>("restrict", (1 << D) + 1), level.cells, to,
      KOKKOS_LAMBDA(Index<D> I) { return restricted<T>(from, I); });
}

/// The numbers that a loop reads for the weights of a cell.
template <class T, int D, class Weights>
inline constexpr int weight_traffic = std::is_same_v<Weights, FaceField<T, D>> ? D : 0;

/// Interpolates z from some cells of the coarse level, whose weights are w.
template <class T, int D, class Weights>
void prolong_correction(MultigridLevel<T, D> const& coarse, Region<D> const& cells,
                        Weights const& w, MultigridLevel<T, D> const& fine,
                        Films<T, D> const& films) {
  LevelGeometry<D> const geometry = coarse.geometry;
  LevelGeometry<D> const child_geometry = fine.geometry;
  auto const z = coarse.z;
  auto const out = fine.z;
  for_each(
      traffic<T>("prolong", (1 << D) + 1 + weight_traffic<T, D, Weights>), cells,
      KOKKOS_LAMBDA(Index<D> I) {
        Children<T, D>(geometry, child_geometry, w, films, z, I).store(out);
      });
}

/// Takes one Jacobi sweep, from z to `spare`.
template <class T, int D, class Cells, class Weights>
void relax(MultigridLevel<T, D> const& level, Cells const& cells, Weights const& w, T omega) {
  auto const& r = level.r;
  auto const& z = level.z;
  assign(
      traffic<T>(level.geometry.width == 1 ? "relax" : "relax coarse",
                 3 + weight_traffic<T, D, Weights>),
      cells, level.spare, KOKKOS_LAMBDA(Index<D> I) { return relaxed(w, r, z, I, omega); });
}

/// Takes two sweeps in one pass, from z to `spare`. Outside the band, the first of them also uses
/// the weights of an empty box in the band's outermost cells, whose faces are all open.
template <class T, int D, class Cells, class Weights>
void relax_twice(MultigridLevel<T, D> const& level, Cells const& cells, Weights const& w,
                 Vec<T, 2> const& omega) {
  Grid<D> const& grid = level.geometry.grid;
  auto const wraps = converted<int>(grid.periodic);
  assign_chain(traffic<T>("relax twice", 3), cells, level.spare,
               TwoSweeps<T, D, Weights>{w, level.z, level.r, {-wraps, grid.size + wraps}, omega});
}

template <class T, int D, bool Absorbs = false>
class Multigrid {
 public:
  /// A box of a refined grid is `nested`. It has only one coarser level, which is its footprint.
  explicit Multigrid(Grid<D> const& grid, Films<T, D> const& films = {}, bool nested = false)
      : films_(films) {
    levels_.emplace_back(LevelGeometry<D>(grid));
    while (nested ? levels_.size() < 2 : levels_.back().geometry.grid.cells().size() > 1)
      levels_.push_back(levels_.back().next());
    while (nested ? large_ < 1 : !levels_[large_].is_small()) ++large_;
    if constexpr (Absorbs) {
      for (auto& level : levels_) level.c = Field<T, D>("absorption", level.geometry.grid);
    }
  }

  MultigridLevel<T, D> const& finest() const { return levels_.front(); }
  MultigridLevel<T, D> const& footprint() const { return levels_[1]; }

  /// Derives the coarse levels' weights. Call it whenever the finest level's change, with a region
  /// that holds the faces that changed. With `store`, the finest level keeps its weights in w too.
  template <class Weights>
  void set_weights(Weights const& w, Region<D> changed, bool store) {
    auto& first = levels_.front();
    store = store || large_ == 0;
    if (store && !stored_) first.w = FaceField<T, D>("weights", first.geometry.grid);
    if (!started_ || store != stored_) changed = first.corners();
    started_ = true;
    table_ = {};
    stored_ = store;
    if (store) store_weights(overlap(changed, first.corners()), w, first.w);
    if (levels_.size() == 1) return;
    auto const below =
        overlap<D>({changed.lower / 2, changed.upper / 2 + filled<D>(1)}, levels_[1].corners());
    store ? coarsen(first.geometry, first.w, levels_[1], below, films_)
          : coarsen(first.geometry, w, levels_[1], below, films_);
    for (std::size_t l = 2; l < levels_.size(); ++l) {
      auto const& before = levels_[l - 1];
      auto const& level = levels_[l];
      level.redistribution ? level.redistribution->w(raw_field(before.w), raw_field(level.w))
                           : coarsen(before.geometry, before.w, level, level.corners(), films_);
    }
  }

  /// Until the weights change, a table stands in for the smallest levels. A cycle is linear, so one
  /// product with that table does what their many short loops do. Making it takes a launch for each
  /// of its columns.
  void tabulate_smallest() {
    auto const first = std::ranges::find_if(levels_, [](auto const& level) {
      return level.geometry.can_be_tabulated() && level.is_small();
    });
    if (first == levels_.end() || first->cells.size() == 0) return;
    table_ = {static_cast<int>(first - levels_.begin()),
              response_of<T, D, Absorbs>({first, levels_.end()}, films_)};
  }

  /// Derives the coarse levels' absorption from that of the finest level.
  void coarsen_absorption() const {
    for (std::size_t l = 1; l < levels_.size(); ++l)
      restrict_to(levels_[l], levels_[l - 1].c, levels_[l].c);
  }

  /// Takes one cycle, which leaves in the finest z an estimate of the solution for the finest r. It
  /// restricts r all the way down to one cell, and smooths only on the way up.
  template <class Medium>
  void cycle(Medium const& medium, Schedule<T> const& schedule) {
    for (std::size_t l = 1; l <= large_; ++l)
      restrict_to(levels_[l], levels_[l - 1].r, levels_[l].r);
    if (auto const& first = levels_[large_]; first.cells.size() > 0) {
      auto const last = table_.level > 0 ? levels_.begin() + table_.level + 1 : levels_.end();
      fused("small levels", static_cast<int>(first.cells.size()),
            SmallLevels<T, D, Absorbs>({levels_.begin() + large_, last}, schedule, films_,
                                       table_.response.data()));
      first.halo(raw_field(first.z));
    }
    for (std::size_t l = large_; l > 0; --l) {
      auto const& after = levels_[l];
      auto& level = levels_[l - 1];
      if (after.redistribution) {
        after.redistribution->z(raw_field(after.z), raw_field(level.z));
        continue;
      }
      auto const prolong = [&](Region<D> const& cells, auto const& w) {
        prolong_correction(after, cells, w, level, films_);
      };
      with_medium(l, medium, after.w,
                  [&](auto const& own) { own.each_part(after.cells, prolong); });
      if (l > 1) {
        with_medium(l - 1, medium, with_absorption<Absorbs>(level.w, level.c),
                    [&](auto const& own) { smooth(level, own, schedule(level.geometry)); });
        continue;
      }
      if constexpr (requires { medium.smooths_band; }) {
        if (medium.smooths_band) smooth_band(level, medium, schedule.band);
      }
      smooth(level, medium, schedule.finest);
    }
  }

  /// Finds a box's z from that of its footprint. fill_borders(z) sets the ghosts across its
  /// borders.
  void refine(auto const& medium, Sweeps<T> const& sweeps,
              std::function<void(Field<T, D> const&)> const& fill_borders) {
    prolong_correction(levels_[1], levels_[1].cells, levels_[1].w, levels_[0], films_);
    smooth(levels_[0], medium, sweeps, fill_borders);
    fill_borders(levels_[0].z);
  }

 private:
  /// Calls use(medium) with the cheapest medium for coarse level l, which has the weights `stored`.
  template <class Finest, class Weights>
  void with_medium(std::size_t l, Finest const& finest, Weights const& stored,
                   auto const& use) const {
    if constexpr (requires { requires Finest::can_pair; }) {
      if (l == 1 && finest.pairs_sweeps && levels_[1].geometry.is_even() &&
          4 * finest.obstacles.size() < levels_[0].cells.size())
        return use(HalvedMedium<T, D>(finest.weights.box, finest.obstacles, stored));
    }
    use(Medium<Weights>{stored});
  }

  template <class Medium>
  static void smooth(MultigridLevel<T, D>& level, Medium const& medium, Sweeps<T> const& sweeps,
                     std::function<void(Field<T, D> const&)> const& fill_borders = {}) {
    int taken = 0;
    if constexpr (requires { requires Medium::can_pair; }) {
      if (medium.pairs_sweeps && level.allows_pairs() && !fill_borders)
        taken = smooth_in_pairs(level, medium, sweeps);
    }
    for (int k = taken; k < sweeps.count; ++k) {
      if (fill_borders) fill_borders(level.z);
      level.halo.during(raw_field(level.z), [&](Region<3> const& box) {
        medium.each_part(resized<D>(box), [&](auto const& cells, auto const& w) {
          relax(level, cells, w, sweeps.omega[k]);
        });
      });
      std::swap(level.z, level.spare);
    }
    level.halo(raw_field(level.z));
  }

  /// Takes as many of the sweeps as make up pairs, and gives their number.
  static int smooth_in_pairs(MultigridLevel<T, D>& level, auto const& medium,
                             Sweeps<T> const& sweeps) {
    // The first sweep of a pair also covers a layer of ghosts.
    if (sweeps.count > 1) level.halo(raw_field(level.r));
    if (level.geometry.width > 1) level.halo_to({1, 2, true})(raw_field(level.w));
    for (int k = 0; k + 1 < sweeps.count; k += 2) {
      level.halo_to({2, 2, true}).during(raw_field(level.z), [&](Region<3> const& box) {
        medium.around_band(resized<D>(box), [&](auto const& cells, auto const& w) {
          relax_twice(level, cells, w, {sweeps.omega[k], sweeps.omega[k + 1]});
        });
      });
      std::swap(level.z, level.spare);
    }
    return sweeps.count / 2 * 2;
  }

  static void smooth_band(MultigridLevel<T, D> const& level, auto const& medium,
                          Sweeps<T> const& sweeps) {
    for (int k = 0; k < sweeps.count; ++k) {
      level.halo(raw_field(level.z));
      medium.in_band(level.cells, [&](auto const& cells, auto const& w) {
        relax(level, cells, w, sweeps.omega[k]);
        assign(traffic<T>("copy band", 2), cells, level.z, level.spare);
      });
    }
  }

  struct Table {
    int level = 0;  ///< The level that it starts at, or 0 if there is no table.
    Buffer<T> response{};
  };

  Films<T, D> films_;
  Table table_;
  std::vector<MultigridLevel<T, D>> levels_;
  bool started_ = false;
  bool stored_ = false;
  std::size_t large_ = 0;  ///< The number of levels that come before the small ones.
};

}  // namespace nuphar::detail
