// What the sides, the ports and the bodies of one block impose on a scalar, in the forms that its
// kernels read.
#pragma once

#include "models/ambient_scalar.hpp"
#include "models/conduction.hpp"
#include "nuphar/expr/program_store.hpp"
#include "nuphar/flow/model.hpp"

namespace nuphar::detail {

/// This rule gives the ghosts of a side with a fixed value that value itself. The side is only half
/// a cell away, for which its faces have twice the conductance. At other sides the gradient is
/// zero, except where fluid enters through an open one or through a port.
template <class T, int D>
struct SideValues {
  Vec<FixedValue, 6> sides;
  EnteringValues<T, D> entering;
  double time;
  double offset;
  SidePorts ports;
  FixedValue const* at_ports;

  NUPHAR_INLINE T operator()(int side, Vec3 const& x, T next_to_it) const {
    if (int const port = ports.at(side, x, entering.grid.spacing); port >= 0)
      return at_ports[port].fixed ? T(at_ports[port].value(x, time) - offset) : next_to_it;
    return sides[side].fixed ? T(sides[side].value(x, time) - offset)
                             : entering(side, x, next_to_it, time, offset);
  }
};

template <class T, int D>
class ScalarConditions {
 public:
  ScalarConditions(ModelInputs<T, D> const& inputs, int number)
      : inputs_(inputs), settings_(inputs.setup.scalars[number]) {
    for (auto const& [side, value] : settings_.on_sides) {
      if (inputs.patch.borders[side / 2][side % 2]) continue;
      sides_[side] = {true, store_.add(value)};
      fixed_[side / 2][side % 2] = true;
    }
    for (auto const& [side, flux] : settings_.heated_sides) {
      if (!inputs.patch.borders[side / 2][side % 2]) side_fluxes_[side] = {true, store_.add(flux)};
    }
    describe_bodies();
    for (Port const& port : inputs.setup.ports) {
      bool const given = port.scalars.contains(number);
      port_values_.push_back({given, given ? store_.add(port.scalars.at(number)) : Program{}});
    }
    upload(port_shapes_, "scalar", inputs.ports.shapes());
    follow_ports();
  }

  /// Lets the ports' values hold where fluid now enters.
  void follow_ports() {
    std::vector<FixedValue> values = port_values_;
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n].fixed = values[n].fixed && inputs_.ports.rates()[n] > 0;
    upload(ports_, "scalar", values);
  }

  bool knows_solid_volumes() const { return knows_volumes_; }

  void set_solid_volumes(std::vector<double> const& volumes) {
    for (std::size_t n = 0; n < volumes.size(); ++n) known_bodies_[n].volume = volumes[n];
    upload(bodies_, "scalar", known_bodies_);
    knows_volumes_ = true;
  }

  bool is_fixed(int axis, int high) const { return fixed_[axis][high]; }

  BoxWeights<T, D> box() const { return {inputs_.grid, fixed_, resized<D>(inputs_.patch.borders)}; }

  SideValues<T, D> side_values(EnteringValues<T, D> const& entering, double t,
                               double offset) const {
    return {sides_, entering, t, offset, side_ports(), ports_.data()};
  }

  Insulation<T, D> insulation(Band<T, D> const& band, ModelledWalls<T, D> const& model = {}) const {
    return {inputs_.grid, band, bodies_.data(), ports_.data(), model};
  }

  /// Whether the ghosts of a side without a fixed value may differ from the cells inside.
  bool has_passable_side() const { return inputs_.setup.has_open_side() || side_ports().count > 0; }

  Conduction<T, D> conduction(Band<T, D> const& band) const {
    auto const passable =
        vec<6>([&](auto n) { return n < 2 * D && !inputs_.setup.sides[n].kind.impermeable; });
    return {insulation(band), box(), side_fluxes_, passable, side_ports(), settings_.capacity};
  }

 private:
  SidePorts side_ports() const {
    auto const& shapes = inputs_.ports.shapes();
    bool const any =
        std::ranges::any_of(shapes, [](PortShape const& shape) { return shape.side >= 0; });
    return {port_shapes_.data(), any ? static_cast<int>(shapes.size()) : 0};
  }

  void describe_bodies() {
    known_bodies_.resize(inputs_.setup.bodies.size());
    for (auto const& [body, value] : settings_.on_bodies)
      known_bodies_[body] = {true, store_.add(value)};
    for (auto const& [body, heating] : settings_.heated_bodies) {
      // No steady state depends on a solid's capacity, which might delay it by far.
      double const capacity =
          inputs_.setup.seeks_steady ? 0.1 : heating.capacity / settings_.capacity;
      known_bodies_[body] = {.value = store_.add(heating.rate), .has_flux = !heating.conducts()};
      if (!heating.conducts()) continue;
      known_bodies_[body].conductivity =
          heating.conductivity / (settings_.capacity * settings_.diffusivity);
      known_bodies_[body].capacity = capacity;
    }
    upload(bodies_, "scalar", known_bodies_);
  }

  ModelInputs<T, D> inputs_;
  CarriedScalar const& settings_;
  ProgramStore store_;
  Vec<FixedValue, 6> sides_{};
  FixedSides<D> fixed_{};
  Vec<FixedValue, 6> side_fluxes_{};
  std::vector<ScalarBody> known_bodies_;
  Buffer<ScalarBody> bodies_;
  bool knows_volumes_ = false;
  std::vector<FixedValue> port_values_;
  Buffer<FixedValue> ports_;
  Buffer<PortShape> port_shapes_;
};

}  // namespace nuphar::detail
