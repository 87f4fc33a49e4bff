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

/// What a loop over coarse cells writes to, if its formula gives the values of their children.
template <class T, int D>
struct ChildrenIn {
  Field<T, D> fine;

  NUPHAR_INLINE void set(Index<D> const& I, Vec<T, (1 << D)> const& values) const {
    store_children(fine, I, values);
  }
};

/// Interpolates z from some cells of the coarse level, whose weights are w.
template <class T, int D, class Weights>
void prolong_correction(MultigridLevel<T, D> const& coarse, Region<D> const& cells,
                        Weights const& w, MultigridLevel<T, D> const& fine,
                        Films<T, D> const& films) {
  LevelGeometry<D> const geometry = coarse.geometry;
  LevelGeometry<D> child_geometry = fine.geometry;
  // The ghosts across a periodic side are then as wide as the cells are.
  if (child_geometry.wraps_evenly())
    child_geometry.finest += geometry.width * converted<int>(geometry.grid.periodic);
  auto const z = coarse.z;
  assign(
      traffic<T>("prolong", (1 << D) + 1 + weight_traffic<T, D, Weights>), cells,
      ChildrenIn<T, D>{fine.z}, KOKKOS_LAMBDA(Index<D> I) {
        return Prolongation<T, D>(geometry, child_geometry, w, films, I)(z);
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
  assign_chain(traffic<T>("relax twice", 3), cells, level.spare,
               TwoSweeps<T, D, Weights>{w, level.z, level.r, level.geometry.live(), omega});
}

template <class T, int D, bool Absorbs = false>
class Multigrid {
 public:
  /// A box of a refined grid is `nested`. It has only one coarser level, which is its footprint.
  explicit Multigrid(Grid<D> const& grid, Films<T, D> const& films = {}, bool nested = false)
      : films_(films), nested_(nested) {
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
    for (std::size_t l = 1; l <= large_; ++l) {
      if (interpolates_to_ghosts(l)) levels_[l].halo_to({1, 2, true})(raw_field(levels_[l].w));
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

  /// A cycle is `descend` and then `ascend`, and leaves in the finest z an estimate of the solution
  /// for the finest r. This half restricts r all the way down, and finds z on the small levels.
  void descend(auto const& medium, Schedule<T> const& schedule) const {
    for (std::size_t l = 0; l < large_; ++l) {
      auto const& level = levels_[l];
      auto const& next = levels_[l + 1];
      bool pairs = false;
      with_swept_medium(l, medium, [&](auto const& own) { pairs = takes_pairs(level, own); });
      if (!pairs) {
        restrict_to(next, level.r, next.r);
        continue;
      }
      // The first sweep of a pair also covers a layer of ghosts, and so needs r there.
      level.halo.beside(raw_field(level.r), [&] { restrict_to(next, level.r, next.r); });
    }
    if (auto const& first = levels_[large_]; first.cells.size() > 0) {
      auto const last = table_.level > 0 ? levels_.begin() + table_.level + 1 : levels_.end();
      fused("small levels", static_cast<int>(first.cells.size()),
            SmallLevels<T, D, Absorbs>({levels_.begin() + large_, last}, schedule, films_,
                                       table_.response.data()));
      first.last_halo()(raw_field(first.z));
    }
  }

  /// Whether that half takes sweeps on the two finest levels, whose schedule varies.
  bool descent_varies() const { return levels_[large_].geometry.width <= 2; }

  /// This half interpolates z to each large level in turn, and smooths it there.
  template <class Medium>
  void ascend(Medium const& medium, Schedule<T> const& schedule) {
    for (std::size_t l = large_; l > 0; --l) {
      auto const& after = levels_[l];
      auto& level = levels_[l - 1];
      if (after.redistribution) {
        after.redistribution->z(raw_field(after.z), raw_field(level.z));
        continue;
      }
      with_medium(l, medium, after.w, [&](auto const& own) { interpolate(l, own); });
      with_swept_medium(l - 1, medium, [&](auto const& own) {
        smooth(level, own, schedule(level.geometry), schedule.band);
      });
    }
  }

  /// Finds a box's z from that of its footprint. fill_borders(z) sets the ghosts across its
  /// borders.
  void refine(auto const& medium, Sweeps<T> const& sweeps,
              std::function<void(Field<T, D> const&)> const& fill_borders) {
    interpolate(1, Medium<FaceField<T, D>>{levels_[1].w});
    smooth(levels_[0], medium, sweeps, {}, fill_borders);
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

  /// Calls use(medium) with the medium that the sweeps on any level l take.
  void with_swept_medium(std::size_t l, auto const& finest, auto const& use) const {
    l == 0 ? use(finest)
           : with_medium(l, finest, with_absorption<Absorbs>(levels_[l].w, levels_[l].c), use);
  }

  /// Whether the level before level l gets its ghosts by interpolation, which spares an exchange.
  bool interpolates_to_ghosts(std::size_t l) const {
    return !nested_ && !levels_[l].redistribution && levels_[l - 1].geometry.wraps_evenly();
  }

  /// Interpolates z from level l to the level before it, and fills the ghosts there.
  void interpolate(std::size_t l, auto const& medium) const {
    auto const& coarse = levels_[l];
    auto const& fine = levels_[l - 1];
    if (coarse.cells.size() == 0) return;
    int const rim = int{interpolates_to_ghosts(l)};
    medium.each_part(overlap(coarse.geometry.live(), coarse.cells.grown(rim)),
                     [&](Region<D> const& part, auto const& w) {
                       prolong_correction(coarse, part, w, fine, films_);
                     });
    if (rim == 0) fine.halo(raw_field(fine.z));
  }

  /// Pairs of sweeps read r in the ghosts, which the last cell of the next level would also sum if
  /// a periodic axis had an odd count.
  template <class Medium>
  static bool takes_pairs(MultigridLevel<T, D> const& level, Medium const& medium) {
    if constexpr (requires { requires Medium::can_pair; })
      return medium.pairs_sweeps && level.geometry.wraps_evenly();
    return false;
  }

  /// Improves z by sweeps, of which those for the `band` come first. Each pass sends the ghosts
  /// that the next one needs while it works on the interior.
  template <class Medium>
  static void smooth(MultigridLevel<T, D>& level, Medium const& medium, Sweeps<T> const& sweeps,
                     Sweeps<T> const& band,
                     std::function<void(Field<T, D> const&)> const& fill_borders = {}) {
    int const paired = !fill_borders && takes_pairs(level, medium) ? sweeps.count / 2 * 2 : 0;
    auto const halo_for = [&](int k) -> Transfer const& {
      if (k == sweeps.count) return level.last_halo();
      return k < paired ? level.deep_halo : level.halo;
    };
    if constexpr (requires { medium.smooths_band; }) {
      for (int k = 0; medium.smooths_band && k < band.count; ++k) {
        medium.in_band(level.cells, [&](auto const& cells, auto const& w) {
          relax(level, cells, w, band.omega[k]);
          assign(traffic<T>("copy band", 2), cells, level.z, level.spare);
        });
        (k + 1 < band.count ? level.halo : halo_for(0))(raw_field(level.z));
      }
    }
    for (int k = 0, next = 0; k < sweeps.count; k = next) {
      next = k + (k < paired ? 2 : 1);
      if (fill_borders) fill_borders(level.z);
      halo_for(next).after(raw_field(level.spare), [&](Region<3> const& box) {
        if constexpr (requires { requires Medium::can_pair; }) {
          if (k < paired) {
            return medium.around_band(resized<D>(box), [&](auto const& cells, auto const& w) {
              relax_twice(level, cells, w, {sweeps.omega[k], sweeps.omega[k + 1]});
            });
          }
        }
        medium.each_part(resized<D>(box), [&](auto const& cells, auto const& w) {
          relax(level, cells, w, sweeps.omega[k]);
        });
      });
      std::swap(level.z, level.spare);
    }
  }

  struct Table {
    int level = 0;  ///< The level that it starts at, or 0 if there is no table.
    Buffer<T> response{};
  };

  Films<T, D> films_;
  bool nested_;
  Table table_;
  std::vector<MultigridLevel<T, D>> levels_;
  bool started_ = false;
  bool stored_ = false;
  std::size_t large_ = 0;  ///< The number of levels that come before the small ones.
};

}  // namespace nuphar::detail
