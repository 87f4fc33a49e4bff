// The wall model on the sides of the domain. Each column of cells that stands on a wall samples the
// flow in its third cell, and spreads the wall's stress over the first two.
#pragma once

#include "nuphar/flow/model.hpp"
#include "nuphar/shape/wall_law.hpp"

namespace nuphar::detail {

/// A side of the domain that is a modelled wall.
template <class T, int D>
struct WallSide {
  static constexpr double height = 2.5;  ///< That of the samples, in cells.

  int axis;
  int high;
  T spacing;
  T viscosity;
  T roughness;

  /// Gives those of the cells that touch the wall of a grid.
  Region<D> first_layer(Grid<D> const& grid, Region<D> const& cells) const {
    int const layer = high * (grid.size[axis] - 1);
    return cells.along(axis, max(cells.lower[axis], layer), min(cells.upper[axis], layer + 1));
  }

  NUPHAR_INLINE Delta in() const { return (1 - 2 * high) * delta(axis); }

  /// Gives the wall's velocity under cell I, where at(J) is the velocity in any cell. It can be
  /// read from the ghosts, which lie on a parabola through it.
  NUPHAR_INLINE Vec<T, D> velocity(auto const& at, Index<D> const& I) const {
    return T(0.375) * at(I - in()) + T(0.75) * at(I) - T(0.125) * at(I + in());
  }

  /// Takes the part across the wall out of a velocity.
  NUPHAR_INLINE Vec<T, D> along(auto const& component) const {
    return vec<D>([&](auto k) { return k == axis ? T(0) : component(k); });
  }

  NUPHAR_INLINE WallShear<T> shear(Vec<T, D> const& sample) const {
    return {norm(sample), T(height), spacing, viscosity, roughness};
  }
};

/// Lists the sides of a block that are modelled walls. A block that is less than four cells deep
/// has no room for the samples, and keeps plain no-slip.
template <class T, int D>
std::vector<WallSide<T, D>> modelled_sides(ModelInputs<T, D> const& inputs) {
  Setup const& setup = inputs.setup;
  std::vector<WallSide<T, D>> walls;
  for (int n = 0; n < 2 * D && setup.wall_model; ++n) {
    Side const& side = setup.sides[n];
    if (side.kind.is_wall() && !inputs.patch.borders[n / 2][n % 2] && inputs.grid.size[n / 2] >= 4)
      walls.push_back(
          {n / 2, n % 2, T(inputs.grid.spacing), T(setup.viscosity), T(side.roughness)});
  }
  return walls;
}

template <class T, int D>
class SideStress final : public Model<T, D> {
 public:
  explicit SideStress(ModelInputs<T, D> const& inputs)
      : grid_(inputs.grid),
        start_(inputs.u),
        walls_(modelled_sides(inputs)),
        pulls_(walls_.size()) {
    for (std::size_t n = 0; n < walls_.size(); ++n)
      reserve(pulls_[n], "side stress", D * own_layer(n).size());
  }

  void add_forces(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau,
                  Band<T, D> const& band) const override {
    // The law is evaluated once in a step, for the velocity that the step starts from.
    bool const first = raw_field(u).origin == raw_field(start_).origin;
    Openness<T, D> const open = band.open;
    for (std::size_t n = 0; n < walls_.size(); ++n) {
      WallSide<T, D> const side = walls_[n];
      Region<D> const own = own_layer(n);
      Pull* const pulls = pulls_[n].data();
      T const per_speed = tau / side.spacing;
      T const diffusion = side.viscosity / side.spacing;
      for_each(
          "side stress", side.first_layer(grid_, grid_.cells()), KOKKOS_LAMBDA(Index<D> I) {
            Index<D> const J = I + side.in();
            each<D>([&](auto j) {
              if (j == side.axis) return;
              Pull& pull = pulls[D * own.rank(I) + j];
              if (first) pull = pull_at(side, u, I, j, open(I, j));
              // The modelled stress takes the place of the viscous one on the wall.
              T const viscous = pull.modelled * diffusion * (u(I, j) - u(I - side.in(), j));
              next(I, j) += per_speed * (viscous - pull.transfer * (u(I, j) - pull.wall));
              next(J, j) -= per_speed * pull.transfer * (u(J, j) - pull.wall);
            });
          });
    }
  }

  /// How a wall acts on the two faces of a column.
  struct Pull {
    T modelled;
    T transfer;  ///< The stress that each face takes, over its velocity relative to the wall.
    T wall;
  };

  NUPHAR_INLINE static Pull pull_at(WallSide<T, D> const& side, FaceField<T, D> const& u,
                                    Index<D> const& I, int j, T open) {
    auto const at = [&](Index<D> const& face) {
      return side.along([&](int k) { return at_face(u, face, j, k); });
    };
    Vec<T, D> const wall = side.velocity(at, I);
    WallShear<T> const shear = side.shear(at(I + 2 * side.in()) - wall);
    T const slip = norm(T(0.5) * (at(I) + at(I + side.in())) - wall);
    T const modelled = open * shear.modelled;
    return {modelled, modelled * shear.transfer * to_sample(shear.speed, slip) / 2, wall[j]};
  }

 private:
  Region<D> own_layer(std::size_t n) const {
    return walls_[n].first_layer(grid_, share_of(grid_.cells()));
  }

  Grid<D> grid_;
  FaceField<T, D> start_;
  std::vector<WallSide<T, D>> walls_;
  std::vector<Buffer<Pull>> pulls_;
};

}  // namespace nuphar::detail
