// Large-eddy simulation: an eddy viscosity at the centres of cells, and the stress that it gives.
#pragma once

#include "models/eddy_models.hpp"
#include "models/side_ghosts.hpp"
#include "nuphar/flow/diagnostics.hpp"

namespace nuphar::detail {

/// The viscosity where the flux of component i along j lies, between faces (I - delta(j), i) and
/// (I, i): at a centre or on an edge.
template <class T, int D>
NUPHAR_INLINE T viscosity_between(Field<T, D> const& nu, Index<D> const& I, int i, int j) {
  if (i == j) return nu(I - delta(i));
  return (nu(I) + nu(I - delta(i)) + nu(I - delta(j)) + nu(I - delta(i) - delta(j))) / 4;
}

template <class T, int D>
class EddyViscosity {
 public:
  explicit EddyViscosity(Setup const& setup)
      : grid_(resized<D>(setup.grid)), settings_(*setup.turbulence), nu_("eddy viscosity", grid_) {
    // There are no eddies on a wall.
    for (std::size_t n = 0; n < setup.sides.size(); ++n) {
      mirror_.factors[static_cast<int>(n)] = setup.sides[n].kind == SideKind::wall ? -1 : 1;
    }
  }

  Field<T, D> const& viscosity() const { return nu_; }
  double largest() const { return largest_; }

  void update(FaceField<T, D> const& u, Band<T, D> const& band) {
    switch (settings_.model) {
      case Turbulence::Model::smagorinsky: evaluate(u, Smagorinsky{}); break;
      case Turbulence::Model::wale: evaluate(u, Wale{}); break;
      case Turbulence::Model::vreman: evaluate(u, Vreman{}); break;
    }
    auto const nu = nu_;
    for_each(
        "eddies at bodies", Inside<D>{grid_.cells(), band.cells.tiles},
        KOKKOS_LAMBDA(Index<D> I) { nu(I) *= max(2 * band.open.of_cell(I) - 1, T(0)); });
    fill_side_ghosts(grid_, nu_, mirror_);
  }

  template <class Model>
  void evaluate(FaceField<T, D> const& u, Model const& model) {
    auto const nu = nu_;
    T const constant = T(settings_.constant);
    T const h = T(grid_.spacing);
    largest_ = reduce_terms<1, 0>(
        "eddy viscosity", grid_.cells(),
        KOKKOS_LAMBDA(Index<D> I) {
          // A model is of the first degree in g, and its higher powers must not underflow.
          Mat<T, 3> const g = velocity_gradient(u, I);
          T const size = sqrt(contracted(g)) + T(1e-18);
          return h * size * model(g * (1 / size), constant);
        },
        KOKKOS_LAMBDA(Index<D> I, T value) { return Vec<T, 1>{nu(I) = value}; })[0];
  }

  void add_stress(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau) const {
    auto const nu = nu_;
    T const factor = tau / T(square(grid_.spacing));
    assign(
        "eddy stress", grid_.cells(), next, KOKKOS_LAMBDA(Index<D> I) {
          auto const stress = [&](Index<D> const& J, int i, int j) {
            return viscosity_between(nu, J, i, j) * (shear(u, J, i, j) + shear(u, J, j, i));
          };
          return vec<D>([&](auto i) {
            return next(I, i) + factor * sum<D>([&](auto j) {
                                  return stress(I + delta(j), i, j) - stress(I, i, j);
                                });
          });
        });
  }

  /// The mean of 2 nu S:S.
  double dissipation(FaceField<T, D> const& u) const {
    auto const nu = nu_;
    Index<D> const size = grid_.size;
    double const total = reduce(
        "eddy dissipation", grid_.corners(), KOKKOS_LAMBDA(Index<D> I) {
          return strain_squared<T>(size, u, I, [&](Index<D> const& J, int i, int j) {
            return viscosity_between(nu, J, i, j);
          });
        });
    return total / square(grid_.spacing) / static_cast<double>(grid_.cells().size());
  }

 private:
  Grid<D> grid_;
  Turbulence settings_;
  Field<T, D> nu_;
  Mirror<T> mirror_;
  double largest_ = 0;
};

}  // namespace nuphar::detail
