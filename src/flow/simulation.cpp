#include "nuphar/flow/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nuphar/core/error.hpp"
#include "nuphar/flow/failures.hpp"
#include "nuphar/grid/runtime.hpp"

namespace nuphar::detail {
namespace {

void require_memory(Setup const& setup, std::int64_t band_tiles) {
  std::string const shortage = memory_shortage(setup, memory_needed(setup, band_tiles),
                                               static_cast<double>(available_memory()));
  if (!shortage.empty()) throw KeyError("domain.cells", shortage, Error::Kind::resources);
}

Survey survey_if_it_fits(Setup const& setup) {
  require_memory(setup, 0);
  Survey result = survey(setup);
  require_memory(setup, result.band_tiles);
  return result;
}

template <class T>
std::unique_ptr<AnyFlow> start_in(Setup const& setup) {
  return setup.dimensions == 2 ? make_flow<T, 2>(setup) : make_flow<T, 3>(setup);
}

std::unique_ptr<AnyFlow> start(Setup const& setup) {
  try {
    return setup.double_precision ? start_in<double>(setup) : start_in<float>(setup);
  } catch (Error const& error) {
    if (error.kind() != Error::Kind::diverged) throw;
    throw Error(error.kind(), fmt::format("at the start, {}", error.what()));
  }
}

}  // namespace

std::string memory_shortage(Setup const& setup, double needed, double available) {
  if (needed <= available) return "";
  return fmt::format(
      "this grid needs {:.3g} GB of memory, and {:.3g} GB are free. Make the cells at least {:.3g} "
      "times as wide{}, or run on a larger machine.",
      needed / 1e9, available / 1e9, 1.05 * std::pow(needed / available, 1.0 / setup.dimensions),
      setup.double_precision ? ", use single precision" : "");
}

Simulation::Simulation(Setup setup)
    : setup_(std::move(setup)),
      survey_(survey_if_it_fits(setup_)),
      limit_(setup_, survey_),
      clock_(setup_.time),
      bytes_before_(allocated_bytes()),
      flow_(start(setup_)) {}

void Simulation::step() {
  double const speed = diagnostics().outgoing_speed;
  double limit = 0;
  if (setup_.time.step == 0) {
    limit = limit_(clock_.time(), speed,
                   std::min({longest_, setup_.time.max_step, setup_.time.end - setup_.time.start}));
    // What the look-ahead misses shows in the flow before the step has grown far.
    longest_ = 2 * limit;
  }
  clock_.tick(limit);
  try {
    if (!(clock_.last_step() > 1e-14 * std::abs(clock_.time()))) blow_up("the step has vanished");
    flow_->advance(clock_.time());
    double const reached = diagnostics().outgoing_speed;
    if (!std::isfinite(diagnostics().kinetic_energy)) blow_up("it is no longer finite");
    double const cells = reached * clock_.last_step() / setup_.grid.spacing;
    if (cells > 4 && reached > 1.5 * speed) {
      blow_up(fmt::format("the fluid gains speed fast, and crosses {:.3g} cells in a step", cells));
    }
  } catch (Error const& error) {
    throw Error(error.kind(), fmt::format("in step {}, at time {:g}, {}", clock_.steps(),
                                          clock_.time(), error.what()));
  }
}

double Simulation::stable_step() const {
  return setup_.grid.spacing / (diagnostics().outgoing_speed + limit_.viscous_speed());
}

double Simulation::bytes_per_cell() const {
  return static_cast<double>(allocated_bytes() - bytes_before_) /
         static_cast<double>(setup_.grid.cells().size());
}

}  // namespace nuphar::detail
