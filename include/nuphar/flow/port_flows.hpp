// Chooses the flow rates of the ports, stage by stage. docs/method.md derives it.
//
// A port that is held at a pressure gets the flow rate that gives it that pressure. The pressures
// at the ports answer a change of the flow rates in proportion to the fluid's inertance, which is
// measured beforehand. This header does not include Kokkos.
#pragma once

#include "nuphar/flow/setup.hpp"
#include "nuphar/grid/archive.hpp"

namespace nuphar::detail {

/// A number for each port.
using PortValues = std::vector<double>;

/// What a stage does to the flow rates.
struct PortStage {
  /// The stage starts from the rates at the step's start, plus this share of their change so far.
  double progress;
  double tau;   ///< The time over which its pressure acts.
  double time;  ///< The time at which that pressure holds.
  /// Whether its pressure is a sudden impulse, which no port resists.
  bool impulsive = false;
};

class PortFlows {
 public:
  PortFlows(Setup const& setup, std::vector<PortShape> const& shapes);

  bool exist() const { return !shapes_.empty(); }
  bool hold_pressures() const { return !held_.empty(); }
  std::vector<PortShape> const& shapes() const { return shapes_; }
  PortValues const& rates() const { return rates_; }
  PortValues accelerations() const;

  /// Whether sides or bodies may drive fluid that has no way out but through the ports.
  bool carry_other_flows() const { return others_flow_; }

  /// Gives what output must subtract from the solver's pressure, if the ports fix that level.
  std::optional<double> level() const;

  /// Finds the inertance. respond(rates) gives the ports' pressures if the rates grow by so much in
  /// a unit of time.
  void measure_inertance(std::function<PortValues(PortValues const&)> const& respond);

  void begin_step(double begin, double end);
  void choose(PortStage const& stage);

  /// Chooses again, since the chosen rates would leave this net flow into the fluid. Throws if no
  /// port can take it.
  void carry_off(double net_inflow);

  /// Takes the ports' pressures after the stage's projection.
  void observe(PortValues const& pressures);

  void end_step();
  void cancel_step() { rates_ = at_start_; }

  void serialize(Archive& archive);

  /// The flow through each port if its profile peaks at a speed of 1. It is measured on the grid.
  PortValues unit_flows;
  /// The steps since the inertance was measured, and the implicit step that it holds for, or zero.
  int inertance_age = 0;
  double inertance_step = 0;

 private:
  /// The pressure beyond a port, which is `base` less `resistance` times the rate into the fluid.
  struct Demand {
    double base = 0;
    double resistance = 0;
  };

  Demand compliance(int port) const;
  Demand demand(int port) const;
  void meet_demands();

  Setup const& setup_;
  std::vector<PortShape> shapes_;
  std::vector<int> held_;  ///< The ports that are held at a pressure.
  bool sealed_ = false;    ///< Whether their fluid reaches no open side.
  bool others_flow_ = false;
  PortValues rates_;
  PortValues at_start_;
  PortValues origin_;      ///< The rates from which the present stage starts.
  PortValues compliance_;  ///< The pressure in each Windkessel's compliance.
  PortValues unforced_;    ///< The pressures that the ports would have if no rate changed.
  std::vector<PortValues> inertance_;  ///< It is indexed by the rate and then by the pressure.
  double other_inflow_ = 0;
  double level_ = 0;
  double begin_ = 0;
  double end_ = 0;
  PortStage stage_{};
};

}  // namespace nuphar::detail
