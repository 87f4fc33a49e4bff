// Large-eddy simulation: an eddy viscosity at the centres of cells.
#pragma once

#include "models/added_viscosity.hpp"
#include "models/eddy_models.hpp"

namespace nuphar::detail {

/// Turns one of the EddyModels into a formula of the flow, such as a program gives.
template <class T, class EddyModel>
struct BuiltInEddies {
  T constant;
  T spacing;

  template <int D>
  NUPHAR_INLINE T operator()(FlowView<T, D> const& flow, Index<D> const& I) const {
    // Every model is homogeneous of degree one in g, so g can be scaled to unit size. That keeps
    // its higher powers from underflowing.
    Mat<T, 3> const g = velocity_gradient(flow.u, I);
    T const size = quick_root(contracted(g)) + T(1e-18);
    return spacing * size * EddyModel{}(g * reciprocal(size), constant);
  }
};

template <class T, int D>
class EddyViscosity final : public AddedViscosity<T, D> {
 public:
  explicit EddyViscosity(ModelInputs<T, D> const& inputs)
      : AddedViscosity<T, D>(inputs, Quantity::eddy_viscosity),
        law_(inputs.closures.eddy_viscosity) {
    // Mirroring the viscosity with a change of sign makes it zero on a wall, which has no eddies.
    for (int n = 0; n < 2 * D; ++n) {
      bool const wall = inputs.setup.sides[n].kind.is_wall() && !inputs.patch.borders[n / 2][n % 2];
      this->mirror_.factors[n] = wall ? -1 : 1;
    }
    if (law_) return;
    Turbulence const& settings = *inputs.setup.turbulence;
    EddyModels::with(settings.model, [&](auto model) {
      law_ = LawOf<T, D, BuiltInEddies<T, decltype(model)>>{
          "eddy viscosity", {T(settings.constant), T(inputs.grid.spacing)}};
    });
  }

  /// The viscosity fades to zero across the walls of bodies.
  void update(FlowView<T, D> const& flow, Band<T, D> const& band) override {
    auto const nu = this->nu_;
    this->expect_largest(law_(flow, nu));
    if (this->inputs_.closures.eddy_viscosity && !(this->largest() < infinity))
      this->refuse_viscosity("with_eddy_viscosity");
    // The eddy viscosity fades out in cells that a wall cuts. A modelled wall supplies the stress
    // itself, so there it is gone as soon as a tenth of the cell is covered.
    T const fade = this->inputs_.setup.wall_model ? 10 : 2;
    for_each(
        "eddies at bodies", Inside<D>{flow.grid.cells(), band.cells.tiles},
        KOKKOS_LAMBDA(Index<D> I) {
          if (band.distance(I, 0) < wall_reach && nu(I) != 0)
            nu(I) *= max(1 - fade * (1 - band.open.of_cell(I)), T(0));
        });
  }

 private:
  CellLaw<T, D> law_;
};

}  // namespace nuphar::detail
