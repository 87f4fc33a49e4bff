// Large-eddy simulation: an eddy viscosity at the centres of cells, and the stress that it gives.
#pragma once

#include <limits>

#include "models/eddy_models.hpp"
#include "models/side_ghosts.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/model.hpp"

namespace nuphar::detail {

/// Gives the viscosity at the place of the flux of component i along j, which lies between faces
/// (I - delta(j), i) and (I, i). That is the centre of a cell if i = j, and otherwise an edge.
template <class T, int D>
NUPHAR_INLINE T viscosity_between(Field<T, D> const& nu, Index<D> const& I, int i, int j) {
  if (i == j) return nu(I - delta(i));
  return (nu(I) + nu(I - delta(i)) + nu(I - delta(j)) + nu(I - delta(i) - delta(j))) / 4;
}

template <class T, int D>
class EddyViscosity final : public Model<T, D> {
 public:
  EddyViscosity(ModelInputs<T, D> const& inputs, Band<T, D> const& band)
      : inputs_(inputs),
        grid_(inputs.grid),
        settings_(*inputs.setup.turbulence),
        nu_("eddy viscosity", grid_) {
    // Mirroring the viscosity with a change of sign makes it zero on a wall, which has no eddies.
    for (int n = 0; n < 2 * D; ++n)
      mirror_.factors[n] = inputs.setup.sides[n].kind.is_wall() ? -1 : 1;
    update(inputs.u, band);
  }

  Field<T, D> const& viscosity() const { return nu_; }
  double largest() const { return largest_; }

  void between_stages(double /*t*/, double /*dt*/, double /*speed*/,
                      Band<T, D> const& band) override {
    update(inputs_.predicted, band);
  }

  void after_step(Band<T, D> const& band, Diagnostics& diagnostics) override {
    update(inputs_.u, band);
    diagnostics.eddy_viscosity = largest_;
    diagnostics.dissipation += dissipation(inputs_.u);
  }

  void serialize(Archive& archive, Band<T, D> const& band) override {
    if (archive.reads()) update(inputs_.u, band);
  }

  std::optional<ModelField<T, D>> field(Item item, int /*component*/,
                                        FlowView<T, D> const& /*flow*/,
                                        Region<D> const& /*cells*/) const override {
    if (item.quantity != Quantity::eddy_viscosity) return {};
    return ModelField<T, D>{nu_};
  }

  /// Computes the viscosity for the velocity u. It fades to zero across the walls of bodies.
  void update(FaceField<T, D> const& u, Band<T, D> const& band) {
    EddyModels::with(settings_.model, [&](auto model) { this->evaluate(u, model); });
    auto const nu = nu_;
    for_each(
        "eddies at bodies", Inside<D>{grid_.cells(), band.cells.tiles},
        KOKKOS_LAMBDA(Index<D> I) { nu(I) *= max(2 * band.open.of_cell(I) - 1, T(0)); });
    fill_side_ghosts(grid_, nu_, mirror_);
  }

  template <class Closure>
  void evaluate(FaceField<T, D> const& u, Closure const& model) {
    auto const nu = nu_;
    T const constant = T(settings_.constant);
    T const h = T(grid_.spacing);
    largest_ = reduce_terms<1, 0>(
        "eddy viscosity", grid_.cells(),
        KOKKOS_LAMBDA(Index<D> I) {
          // Every model is homogeneous of degree one in g, so g can be scaled to unit size. That
          // keeps its higher powers from underflowing.
          Mat<T, 3> const g = velocity_gradient(u, I);
          T const size = sqrt(contracted(g)) + T(1e-18);
          return h * size * model(g * (1 / size), constant);
        },
        KOKKOS_LAMBDA(Index<D> I, T value) { return Vec<T, 1>{nu(I) = value}; })[0];
  }

  void add_forces(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau,
                  Band<T, D> const& /*band*/) const override {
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

  /// Gives the mean of 2 nu S:S, which is the rate at which the eddy viscosity dissipates energy.
  double dissipation(FaceField<T, D> const& u) const {
    auto const nu = nu_;
    Index<D> const size = grid_.size;
    // In small units, a viscosity times a squared speed would underflow in single precision.
    T const per_largest = T(1 / max(largest_, std::numeric_limits<T>::min()));
    double const total = reduce(
        "eddy dissipation", grid_.corners(), KOKKOS_LAMBDA(Index<D> I) {
          return strain_squared<T>(size, u, I, [&](Index<D> const& J, int i, int j) {
            return per_largest * viscosity_between(nu, J, i, j);
          });
        });
    return total / per_largest / square(grid_.spacing) / static_cast<double>(grid_.cells().size());
  }

 private:
  ModelInputs<T, D> inputs_;
  Grid<D> grid_;
  Turbulence settings_;
  Field<T, D> nu_;
  Mirror<T> mirror_;
  double largest_ = 0;
};

}  // namespace nuphar::detail
