#include "nuphar/flow/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "nuphar/core/error.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/flow/memory.hpp"
#include "nuphar/flow/step_limit.hpp"
#include "nuphar/parallel/partition.hpp"

namespace nuphar::detail {
namespace {

constexpr int steps_between_checks = 8;

/// An implicit step towards a steady state costs about so many explicit ones.
constexpr double implicit_cost = 5;

void require_memory(Setup const& setup, Survey const& survey) {
  // All ranks go by the one that has the least memory, so that they agree.
  double scarcity = -static_cast<double>(available_memory());
  join_ranks({&scarcity, 1}, 0);
  if (auto const shortage = memory_shortage(setup, survey, -scarcity * rank_count()))
    throw KeyError(*shortage);
}

Survey survey_if_it_fits(Setup const& setup) {
  Survey result{plan_refinement(setup)};
  require_memory(setup, result);
  result = survey(setup, result.refinement);
  require_memory(setup, result);
  return result;
}

template <class T>
std::unique_ptr<AnyFlow> start_in(Start const& start) {
  return (start.setup.dimensions == 2 ? make_flow<T, 2> : make_flow<T, 3>)(start);
}

}  // namespace

std::unique_ptr<AnyFlow> make_plain_flow(Start const& start) {
  return (start.setup.double_precision ? start_in<double> : start_in<float>)(start);
}

Stepper::Stepper(Setup setup, FlowMaker const& make)
    : setup_(std::move(setup)),
      survey_(survey_if_it_fits(setup_)),
      clock_(setup_.time),
      bytes_before_(allocated_bytes()),
      flow_(start(make)) {
  source_ = diagnostics().source;
  setup_.earlier_state = {};
}

std::unique_ptr<AnyFlow> Stepper::start(FlowMaker const& make) const {
  try {
    return make({setup_, survey_, next_step({.outgoing_speed = survey_.initial_speed}).limit});
  } catch (KeyError const& error) {
    throw KeyError(error.key(), error.what());
  } catch (Error const& error) {
    if (error.kind() != Error::Kind::diverged) throw;
    throw Error(error.kind(), fmt::format("at the start, {}", error.what()));
  }
}

Stepper::Plan Stepper::next_step(Diagnostics const& now) const {
  Timing const& time = setup_.time;
  double const most = std::min({time.max_step, time.end - time.start});
  double const plain = step_limit(setup_, survey_, now, time.cfl, source_);
  bool const always = setup_.diffusion == Diffusion::implicitly;
  if (time.step > 0) return {time.step, always};
  Plan const explicitly{std::min({plain, longest_, most}), false};
  if (setup_.diffusion == Diffusion::explicitly) return explicitly;

  // A steady state needs some hundred steps before the end, however long they could be.
  double const room = max((time.end - clock_.time()) / 100, (time.end - time.start) / 1000);
  double const limit =
      std::min({implicit_step_limit(setup_, survey_, now, time.cfl, source_), most,
                survey_.longest_step, setup_.seeks_steady ? max(room, plain) : infinity});
  if (!always && limit < implicit_cost * plain) return explicitly;
  // The steps start at the explicit limit. They grow slowly enough to follow the start of the flow.
  double const grown =
      setup_.seeks_steady && clock_.steps() > 0 ? infinity : (clock_.time() - time.start) / 5;
  return {std::min({limit, longest_, max(plain, grown)}), true};
}

void Stepper::step(double stop) {
  double const begin = clock_.time();
  steering_.prepare(flow_->bodies(), begin);
  double const speed = diagnostics().outgoing_speed;
  Plan const plan = next_step(diagnostics());
  // Steps grow slowly, so a speed that the survey missed shows in the flow before it does harm.
  longest_ = (plan.implicit && setup_.seeks_steady ? 4 : 2) * plan.limit;
  clock_.tick(plan.limit, stop);
  steering_.apply(begin, clock_.last_step());
  attempt([&] {
    if (!(clock_.last_step() > 1e-14 * std::abs(clock_.time()))) blow_up("the step has vanished");
    flow_->advance(clock_.time(), plan.implicit);
    double const reached = diagnostics().outgoing_speed;
    if (!std::isfinite(diagnostics().kinetic_energy)) blow_up("it is no longer finite");
    double const cells = reached * clock_.last_step() / setup_.finest_spacing();
    // One such step may be a sudden start, so it takes two in a row to stop the run.
    bool const damped =
        plan.implicit && square(reached) * clock_.last_step() < 16 * setup_.viscosity;
    bool const surges = cells > 4 && reached > 1.5 * speed && !damped;
    if (std::exchange(surging_, surges) && surges) {
      blow_up(fmt::format("the fluid gains speed fast, and crosses {:.3g} cells in a step", cells));
    }
    if (clock_.steps() % steps_between_checks == 0) flow_->check_scalars();
  });
}

void Stepper::verify() {
  attempt([&] { flow_->check_scalars(); });
}

void Stepper::attempt(std::function<void()> const& work) {
  auto const when = [&] {
    return fmt::format("in step {}, at time {:g}, ", clock_.steps(), clock_.time());
  };
  try {
    work();
  } catch (Unplaced const& error) {
    throw Error(error.kind(),
                when() + near(flow_->fastest_place(), setup_.dimensions) + ", " + error.what());
  } catch (KeyError const& error) {
    throw KeyError(error.key(), when() + error.what(), error.kind());
  } catch (Error const& error) {
    throw Error(error.kind(), when() + error.what());
  }
}

void Stepper::serialize(Archive& archive) {
  archive.record("clock", clock_, longest_, surging_, source_);
  steering_.serialize(archive);
  flow_->serialize(archive);
}

double Stepper::bytes_per_cell() const {
  return sum_over_ranks(static_cast<double>(allocated_bytes() - bytes_before_)) / cells();
}

}  // namespace nuphar::detail
