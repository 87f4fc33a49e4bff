#include "nuphar/flow/port_flows.hpp"

#include <numeric>

#include "nuphar/core/error.hpp"

namespace nuphar::detail {
namespace {

/// Solves linear equations by Gauss and Jordan's method. Each row ends in its right-hand side.
std::vector<double> solve_rows(std::vector<std::vector<double>> rows) {
  auto const count = std::ssize(rows);
  for (int k = 0; k < count; ++k) {
    std::swap(rows[k], *std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                                 [&](auto const& row) { return abs(row[k]); }));
    for (int i = 0; i < count; ++i) {
      double const factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (int j = k; j <= count; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<double> result(count);
  for (int k = 0; k < count; ++k) result[k] = rows[k][count] / rows[k][k];
  return result;
}

}  // namespace

PortFlows::PortFlows(Setup const& setup, std::vector<PortShape> const& shapes)
    : unit_flows(shapes.size()),
      setup_(setup),
      shapes_(shapes),
      rates_(shapes.size()),
      at_start_(rates_),
      origin_(rates_),
      compliance_(rates_),
      unforced_(rates_),
      inertance_(shapes.size(), rates_) {
  for (int n = 0; n < std::ssize(shapes); ++n) {
    Port const& port = setup.ports[n];
    if (!port.flow_rate) held_.push_back(n);
    if (port.windkessel) compliance_[n] = port.windkessel->initial;
  }
  sealed_ = held_.empty() ? exist() && !setup.has_open_side() : !shapes[held_[0]].vented;
  auto const is_crossed = [](Side const& side) { return !side.velocity.is_zero(side.axis); };
  others_flow_ = sealed_ && (std::ranges::any_of(setup.sides, is_crossed) ||
                             std::ranges::any_of(setup.bodies, &Body::moves));
}

PortValues PortFlows::accelerations() const {
  PortValues result(rates_.size());
  for (std::size_t n = 0; n < result.size() && end_ > begin_; ++n)
    result[n] = (rates_[n] - at_start_[n]) / (end_ - begin_);
  return result;
}

std::optional<double> PortFlows::level() const {
  return sealed_ && hold_pressures() ? std::optional(level_) : std::nullopt;
}

void PortFlows::measure_inertance(std::function<PortValues(PortValues const&)> const& respond) {
  inertance_age = 0;
  PortValues const still = respond(PortValues(rates_.size()));
  for (int n = 0; n < std::ssize(rates_); ++n) {
    // Sealed fluid can only flow from one port to another, for which the first held one serves.
    if (sealed_ && n == held_[0]) continue;
    double const size = shapes_[n].area * setup_.grid.spacing;
    PortValues change(rates_.size());
    change[n] = size;
    if (sealed_) change[held_[0]] = -size;
    PortValues const pressures = respond(change);
    for (std::size_t k = 0; k < rates_.size(); ++k)
      inertance_[n][k] = (pressures[k] - still[k]) / size;
  }
}

void PortFlows::begin_step(double begin, double end) {
  begin_ = begin;
  end_ = end;
  at_start_ = rates_;
}

/// Integrates a Windkessel's compliance over the step, exactly for a rate that is linear in time.
PortFlows::Demand PortFlows::compliance(int port) const {
  Windkessel const& vessel = setup_.ports[port].windkessel.value();
  // No steady state depends on the compliance, which would only delay it.
  if (setup_.seeks_steady || vessel.c * vessel.r2 == 0) return {0, vessel.r2};
  double const x = max((end_ - begin_) / (vessel.r2 * vessel.c), 1e-300);
  double const mean = -expm1(-x) / x;
  return {exp(-x) * compliance_[port] - vessel.r2 * (mean - exp(-x)) * at_start_[port],
          vessel.r2 * (1 - mean)};
}

PortFlows::Demand PortFlows::demand(int port) const {
  Port const& own = setup_.ports[port];
  if (stage_.impulsive) return {};
  if (!own.windkessel) return {own.pressure({}, stage_.time)};
  Demand const inner = compliance(port);
  return {inner.base, inner.resistance + own.windkessel->r1};
}

void PortFlows::choose(PortStage const& stage) {
  for (std::size_t n = 0; n < rates_.size(); ++n) {
    origin_[n] = std::lerp(at_start_[n], rates_[n], stage.progress);
    auto const& given = setup_.ports[n].flow_rate;
    rates_[n] = given ? (*given)({}, end_) : origin_[n];
  }
  if (std::exchange(stage_, stage).impulsive && !stage.impulsive) std::ranges::fill(unforced_, 0);
  if (hold_pressures()) meet_demands();
}

void PortFlows::meet_demands() {
  // The unknowns are the changes of the held rates, and in sealed fluid the level of its pressure.
  std::vector<std::vector<double>> rows;
  for (int const k : held_) {
    auto const [base, resistance] = demand(k);
    double lack = base - resistance * rates_[k] - unforced_[k];
    for (std::size_t n = 0; n < rates_.size(); ++n)
      lack -= inertance_[n][k] * (rates_[n] - origin_[n]) / stage_.tau;
    auto& row = rows.emplace_back();
    for (int const n : held_)
      row.push_back(inertance_[n][k] / stage_.tau + (n == k ? resistance : 0));
    if (sealed_) row.push_back(-1);
    row.push_back(lack);
  }
  if (sealed_) {
    rows.emplace_back(held_.size(), 1.0);
    rows.back().insert(rows.back().end(),
                       {0, -std::accumulate(rates_.begin(), rates_.end(), other_inflow_)});
  }
  auto const changes = solve_rows(rows);
  for (std::size_t k = 0; k < held_.size(); ++k) rates_[held_[k]] += changes[k];
}

void PortFlows::carry_off(double net_inflow) {
  if (!hold_pressures()) {
    double gross = 0;
    for (double const rate : rates_) gross += abs(rate);
    if (abs(net_inflow) <= 0.02 * gross || gross == 0) return;
    throw KeyError("port",
                   "the ports' flow rates do not balance what the sides and the bodies drive, and "
                   "the fluid cannot be compressed. Give one port a pressure.",
                   Error::Kind::diverged);
  }
  other_inflow_ += net_inflow;
  meet_demands();
}

void PortFlows::observe(PortValues const& pressures) {
  level_ = 0;
  for (int const k : held_) {
    auto const [base, resistance] = demand(k);
    level_ += (pressures[k] - base + resistance * rates_[k]) / static_cast<double>(held_.size());
    unforced_[k] = pressures[k];
    // A stage that goes on from the last one adds to its pressure. Any other replaces that.
    for (std::size_t n = 0; n < rates_.size() && stage_.progress < 1; ++n)
      unforced_[k] -= inertance_[n][k] * (rates_[n] - origin_[n]) / stage_.tau;
  }
}

void PortFlows::end_step() {
  ++inertance_age;
  for (int const k : held_) {
    if (!setup_.ports[k].windkessel) continue;
    auto const [base, resistance] = compliance(k);
    compliance_[k] = base - resistance * rates_[k];
  }
}

void PortFlows::serialize(Archive& archive) {
  if (!exist()) return;
  archive.record("flow/ports", rates_, compliance_, unforced_, inertance_, inertance_age,
                 inertance_step, other_inflow_, level_);
}

}  // namespace nuphar::detail
