#pragma once

#include "nuphar/grid/field.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "nuphar/poisson/weights.hpp"

namespace nuphar::detail {

/// The medium of multigrid's second level, if all its cells are equally wide. Away from obstacles,
/// its weights are a multiple of an empty box's, and so need not be read. The visit to the cells
/// near the obstacles comes last, and must replace what the first one has written there.
template <class T, int D>
struct HalvedMedium {
  static constexpr bool can_pair = true;

  ScaledWeights<T, D, Constant<T>> plain;
  FaceField<T, D> stored;
  Region<D> near;
  /// Pairs of sweeps need other exchanges, and other ranks may have chosen another medium.
  bool pairs_sweeps = rank_count() == 1;

  /// `box` and `obstacles` are those of the finest level.
  HalvedMedium(BoxWeights<T, D> const& box, Region<D> const& obstacles,
               FaceField<T, D> const& weights)
      : plain{box, {T(1 << (D - 2))}},
        stored(weights),
        near(Region<D>{obstacles.lower / 2, obstacles.upper / 2}.grown(obstacles.size() > 0 ? 2
                                                                                            : 0)) {
    plain.box.size = box.size / 2;
  }

  void each_part(Region<D> const& region, auto const& visit) const {
    visit(region, plain);
    visit_near(region, visit);
  }

  void around_band(Region<D> const& region, auto const& visit) const {
    visit(Outside<D>{region, {}}, plain);
    visit_near(region, visit);
  }

  void visit_near(Region<D> const& region, auto const& visit) const {
    if (auto const rest = overlap(region, near); rest.size() > 0) visit(rest, stored);
  }
};

}  // namespace nuphar::detail
