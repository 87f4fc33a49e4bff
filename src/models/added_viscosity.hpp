// A viscosity that varies from cell to cell, on top of the case's uniform one, and the stress that
// it gives. The eddy viscosity and a program's own molecular viscosity are both of this kind.
#pragma once

#include <limits>

#include "models/side_ghosts.hpp"
#include "nuphar/flow/diagnostics.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/model.hpp"
#include "nuphar/flow/momentum.hpp"

namespace nuphar::detail {

template <class T, int D>
class AddedViscosity : public Model<T, D> {
 public:
  AddedViscosity(ModelInputs<T, D> const& inputs, Quantity quantity)
      : inputs_(inputs), grid_(inputs.grid), quantity_(quantity), nu_("added viscosity", grid_) {}

  Field<T, D> const& viscosity() const { return nu_; }

  /// This waits for the loop that has computed the viscosity, so all ranks must call it.
  double largest() const {
    if (!largest_.coming.empty() || largest_.shared) largest_ = {largest_.await()};
    return largest_.known[0];
  }

  void renew(Band<T, D> const& band) override {
    update(inputs_.view(inputs_.u, inputs_.time), band);
    fill_ghosts();
  }

  void between_stages(double t, double /*dt*/, double /*speed*/, Band<T, D> const& band) override {
    update(inputs_.view(inputs_.predicted, t), band);
    fill_ghosts();
  }

  void after_step(Band<T, D> const& band, Diagnostics& diagnostics) override {
    renew(band);
    diagnostics.added_viscosity += largest();
    diagnostics.dissipation += sum_over_exposed<D>(
        inputs_.patch, [&](Region<D> const& cells) { return dissipation(cells, inputs_.u); });
  }

  std::optional<ModelField<T, D>> field(Item item, int /*component*/,
                                        FlowView<T, D> const& /*flow*/,
                                        Region<D> const& /*cells*/) const override {
    if (item.quantity != quantity_) return {};
    return ModelField<T, D>{nu_};
  }

  /// Computes the viscosity for this flow, and the largest value of it.
  virtual void update(FlowView<T, D> const& flow, Band<T, D> const& band) = 0;

  /// Throws the Error for a program's closure that has given a viscosity that no fluid has. The
  /// value in that cell must be NaN.
  [[noreturn]] void refuse_viscosity(char const* closure) const {
    throw Error(Error::Kind::diverged,
                near(largest_of(grid_, nu_).place, D) + ", the closure of " + closure +
                    " gives a value that is negative or not finite. Bound it, also where the fluid "
                    "is at rest.");
  }

  std::optional<Field<T, D>> stress_viscosity() const override { return nu_; }

  void add_forces(FaceField<T, D> const& u, FaceField<T, D> const& next, T tau,
                  Band<T, D> const& /*band*/) const override {
    T const factor = tau / T(square(grid_.spacing));
    assign_from_fluxes(
        traffic<T>("added stress", 3 * D + 1), grid_, next, u, AddedStress<T, D>{nu_},
        KOKKOS_LAMBDA(Index<D> I, Vec<T, D> const& /*u*/, Vec<T, D> const& net) {
          return vec<D>([&](auto i) { return next(I, i) + factor * net[i]; });
        });
  }

  /// Gives what some cells add to the block's mean of 2 nu S:S, which is the rate at which this
  /// viscosity dissipates energy.
  double dissipation(Region<D> const& cells, FaceField<T, D> const& u) const {
    auto const nu = nu_;
    // In small units, a viscosity times a squared speed would underflow in single precision.
    T const per_largest =
        T(1 / max(max(largest(), inputs_.setup.viscosity), std::numeric_limits<T>::min()));
    double const total = reduce(
        "added dissipation", corners_of(cells), KOKKOS_LAMBDA(Index<D> I) {
          return strain_squared<T>(cells, u, I, [&](Index<D> const& J, int i, int j) {
            return per_largest * viscosity_between(nu, J, i, j);
          });
        });
    return total / per_largest / square(grid_.spacing) / static_cast<double>(grid_.cells().size());
  }

 protected:
  void expect_largest(Pending<1, 0> const& next) {
    // The room for the earlier result must not be given out again before that has arrived.
    for (KernelResults const& earlier : largest_.coming) earlier.await();
    largest_ = next;
  }

  /// A box and its parent must see the same viscosity on their border, or momentum would not be
  /// conserved there. So the parent takes the box's values, and the box's ghosts take the parent's.
  void fill_ghosts() {
    fill_side_ghosts(grid_, nu_, mirror_);
    if (inputs_.patch.parent < 0) return;
    auto const blocks = inputs_.blocks();
    for (auto const& model : blocks[inputs_.patch.parent].models) {
      auto const* const parent = dynamic_cast<AddedViscosity const*>(model.get());
      if (parent == nullptr || parent->quantity_ != quantity_) continue;
      inputs_.coupling->restrict_cells(nu_, parent->nu_);
      exchange_ghosts(parent->grid_, parent->nu_);
      inputs_.coupling->fill_cell_ghosts(parent->nu_, nu_);
      expect_largest({{max(largest(), parent->largest() / 2)}});
    }
  }

  ModelInputs<T, D> inputs_;
  Grid<D> grid_;
  Quantity quantity_;
  Field<T, D> nu_;
  Mirror<T> mirror_{filled<6>(T(1))};  ///< The rule for the ghosts beyond the sides.

 private:
  mutable Pending<1, 0> largest_{{0}};
};

}  // namespace nuphar::detail
