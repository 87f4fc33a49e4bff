// Passes fields between a box of a refined grid and its parent. Restriction gives a covered cell or
// face the mean of the fine ones in it, and interpolation is linear. Both conserve sums.
#pragma once

#include <array>
#include <optional>

#include "nuphar/grid/nest.hpp"

namespace nuphar::detail {

/// Gives the coarse cell that holds a fine one, or the nearest of those that are `known`.
template <int D>
NUPHAR_INLINE Index<D> parent_cell(Region<D> const& known, Index<D> const& I) {
  return known.nearest(vec<D>([&](auto j) { return I[j] >> 1; }));
}

/// Gives the offset of a fine cell's centre from that of its coarse cell, in coarse cells.
template <class R>
NUPHAR_INLINE R offset_in_parent(int i) {
  return (i & 1) == 0 ? R(-0.25) : R(0.25);
}

/// Interpolates a coarse field to the fine face (I, i).
template <class T, int D>
NUPHAR_INLINE T interpolated_face(Region<D> const& known, FaceField<T, D> const& coarse,
                                  Index<D> const& I, int i) {
  auto const on_plane = [&](int plane) {
    Index<D> const J = with(parent_cell(known, I), i,
                            clamp(plane, index_along(known.lower, i), index_along(known.upper, i)));
    return coarse(J, i) + sum<D>([&](auto k) {
             if (k == i) return T(0);
             int const low = max(J[k] - 1, known.lower[k]);
             int const high = min(J[k] + 1, known.upper[k] - 1);
             return T((coarse(with(J, k, high), i) - coarse(with(J, k, low), i)) *
                      (offset_in_parent<Real<T>>(I[k]) * Real<T>(high - low == 2 ? 0.5F : 1.0F)));
           });
  };
  // The face lies on a plane of coarse faces, or half-way between two.
  return (on_plane(index_along(I, i) >> 1) + on_plane((index_along(I, i) + 1) >> 1)) / 2;
}

/// Interpolates a coarse field to the fine cell I. The slopes are limited, so that the result is no
/// new extremum.
template <class T, int D>
NUPHAR_INLINE T interpolated_cell(Region<D> const& known, Field<T, D> const& coarse,
                                  Index<D> const& I) {
  Index<D> const J = parent_cell(known, I);
  return coarse(J) + sum<D>([&](auto k) {
           T const behind = coarse(J) - coarse(known.nearest(J - delta(k)));
           T const ahead = coarse(known.nearest(J + delta(k))) - coarse(J);
           return T(offset_in_parent<Real<T>>(I[k]) *
                    (max(min(behind, ahead), T(0)) + min(max(behind, ahead), T(0))));
         });
}

/// Gives the mean of the fine faces in the coarse face (I, j).
template <int D>
NUPHAR_INLINE auto restricted_face(auto const& fine, Index<D> const& I, int j) {
  return mean_of_parts(BorderPlace<D>{j, I, I, delta(j)},
                       [&](BorderPlace<D> const& at) { return fine(at.face, j); });
}

/// Calls visit(I) for the two layers of ghosts across each border, and for those beside them.
template <int D, class Visit>
void for_each_border_ghost(Nest<D> const& nest, Visit const& visit) {
  BorderPlaces<D> const places(nest.fine, nest.borders, ghosts);
  for_each(
      "border ghosts", ghosts * places.count(), KOKKOS_LAMBDA(int n) {
        BorderPlace<D> const at = places[n / ghosts];
        visit(at.cell + (1 + n % ghosts) * at.out);
      });
}

template <class T, int D>
class Coupling : public Nest<D> {
 public:
  using Nest<D>::Nest;

  /// These fields lie on the footprint, and hold nothing for longer than one operation.
  FaceField<T, D> faces() const { return faces_; }
  Field<T, D> cells(int n = 0) const {
    if (!cells_[n]) cells_[n].emplace("footprint", this->coarse);
    return *cells_[n];
  }

  /// Gives the covered faces of `parent`, with those on the borders, the means of fine(I, j).
  template <class Fine>
  void restrict_faces(Fine const& fine, FaceField<T, D> const& parent) const {
    this->bring_rim(raw_field(parent), raw_field(faces_));
    Grid<D> const coarse = this->coarse;
    auto const faces = faces_;
    assign(
        "restrict faces", coarse.corners(), faces, KOKKOS_LAMBDA(Index<D> I) {
          return vec<D>([&](auto j) {
            T const mean = restricted_face(fine, with(coarse.cells().nearest(I), j, I[j]), j);
            T const old = faces(I, j);
            return coarse.has_face(I, j) ? mean : old;
          });
        });
    this->cover_faces(raw_field(faces_), raw_field(parent));
  }

  /// Fills the ghosts of `fine` across the borders. It must directly follow `restrict_faces`.
  void fill_face_ghosts(FaceField<T, D> const& fine) const {
    exchange_ghosts(this->coarse, faces_);
    Grid<D> const grid = this->fine;
    Region<D> const known = this->known;
    auto const faces = faces_;
    for_each_border_ghost(
        *this, KOKKOS_LAMBDA(Index<D> I) {
          auto const values = vec<D>([&](auto j) { return interpolated_face(known, faces, I, j); });
          each<D>([&](auto j) {
            if (!grid.has_face(I, j)) fine(I, j) = values[j];
          });
        });
  }

  /// Sets all faces of `fine` from those of `parent`.
  void interpolate_faces(FaceField<T, D> const& parent, FaceField<T, D> const& fine) const {
    this->bring(raw_field(parent), raw_field(faces_));
    Region<D> const known = this->known;
    auto const faces = faces_;
    assign(
        "interpolate faces", this->fine.corners(), fine, KOKKOS_LAMBDA(Index<D> I) {
          return vec<D>([&](auto j) { return interpolated_face(known, faces, I, j); });
        });
  }

  static Constant<Vec<T, (1 << D)>> equal_weights() { return {filled<(1 << D)>(T(1))}; }

  /// Gives the covered cells of `parent` the means of `fine` times a factor. The children of coarse
  /// cell I count by their weights(I), unless those are all zero.
  template <class Weights = Constant<Vec<T, (1 << D)>>>
  void restrict_cells(Field<T, D> const& fine, Field<T, D> const& parent, double factor = 1,
                      Weights const& weights = equal_weights()) const {
    assign(
        "restrict cells", this->coarse.cells(), cells(), KOKKOS_LAMBDA(Index<D> I) {
          auto const values = vec<(1 << D)>([&](auto n) { return fine(2 * I + corner_of<D>(n)); });
          Vec<T, (1 << D)> const own = weights(I);
          auto const total = sum<(1 << D)>([&](auto n) {
            return own[n] * Vec<T, 2>{values[n], 1};
          });
          return total[1] > 0 ? quick_quotient(total[0], total[1]) : values[0];
        });
    this->cover_cells(raw_field(cells()), raw_field(parent), {.factor = factor});
  }

  /// Fills the ghosts of `fine` across the borders, from `parent`.
  void fill_cell_ghosts(Field<T, D> const& parent, Field<T, D> const& fine) const {
    auto const coarse = cells();
    this->bring_rim(raw_field(parent), raw_field(coarse));
    Region<D> const known = this->known;
    for_each_border_ghost(
        *this, KOKKOS_LAMBDA(Index<D> I) { fine(I) = interpolated_cell(known, coarse, I); });
  }

 private:
  FaceField<T, D> faces_{"footprint", this->coarse};
  mutable std::array<std::optional<Field<T, D>>, 3> cells_;
};

/// Sets all components of `fine` in all cells of a box and one layer of ghosts, from those of
/// `parent` times a factor. The values of both fields are of the type V.
template <class V, int D>
void interpolate_cells(Nest<D> const& nest, RawField parent, RawField const& fine,
                       double factor = 1) {
  Field<V, D> const coarse("footprint", nest.coarse);
  Region<D> const known = nest.known;
  for (int c = 0; c < fine.components; ++c, parent.origin += parent.stride[3]) {
    nest.bring(parent, raw_field(coarse), {.factor = factor});
    for_each(
        "interpolate cells", nest.fine.cells().grown(1), KOKKOS_LAMBDA(Index<D> I) {
          *reinterpret_cast<V*>(fine.at(resized<3>(I), c)) = interpolated_cell(known, coarse, I);
        });
  }
  // The footprint's memory is freed on return, so the kernels must be done with it.
  fence();
}

}  // namespace nuphar::detail
