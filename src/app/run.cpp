#include <fmt/format.h>

#include "commands.hpp"
#include "overview.hpp"
#include "progress.hpp"
#include "results.hpp"

namespace nuphar::detail {
namespace {

/// The files that the run will replace. A case.toml that is the case itself is no result.
std::vector<std::filesystem::path> replaced_files(std::filesystem::path const& folder,
                                                  Case const& from, bool overwrite) {
  auto files = earlier_results(folder);
  std::filesystem::path const copy = folder / "case.toml";
  bool const own_case = files == std::vector{copy} && read_text(copy) == from.document.text;
  if (!files.empty() && !own_case && !overwrite) {
    throw Error(Error::Kind::bad_input,
                fmt::format("{} holds results already. Add --overwrite to replace them, or choose "
                            "another folder with --out.",
                            folder.string()));
  }
  // It may be the input, so it stays until its successor is whole.
  std::erase(files, copy);
  return files;
}

void march(Simulation& simulation, Results& results, RunOptions const& options) {
  Clock const& clock = simulation.clock();
  Progress progress(simulation.setup().time.end, options.steps);
  while (!clock.finished() && clock.steps() < options.steps) {
    Stopwatch const stopwatch;
    simulation.step();
    results.record(stopwatch.seconds());
    if (!options.quiet) progress.show(clock);
  }
}

void run_case(Case const& from, RunOptions const& options) {
  Stopwatch const stopwatch;
  std::filesystem::path const folder = options.out.empty() ? "out/" + from.name : options.out;
  auto const replaced = replaced_files(folder, from, options.overwrite);
  Runtime const runtime;
  Simulation simulation(from.setup);
  Overview const overview =
      overview_of(from, simulation.survey(), simulation.diagnostics().outgoing_speed);
  print_warnings(overview.warnings);
  if (!options.quiet)
    fmt::print("{}  device     {}\n", describe(from, overview), device_description());
  std::fflush(stdout);

  for (auto const& file : replaced) remove(file);
  Results results(folder, from, overview.scales, simulation);
  try {
    march(simulation, results, options);
  } catch (Error const& error) {
    if (error.kind() == Error::Kind::diverged) results.write_summary("failed", stopwatch.seconds());
    throw;
  }
  Clock const& clock = simulation.clock();
  results.write_final_state();
  results.write_summary(clock.finished() ? "finished" : "stopped", stopwatch.seconds());
  if (options.quiet) return;
  fmt::print("{} at t = {:g}, after {} steps and {:.1f} s\n{}",
             clock.finished() ? "Finished" : "Stopped", clock.time(), clock.steps(),
             stopwatch.seconds(), results.describe());
}

}  // namespace

void run(CaseOptions const& which, RunOptions const& options) {
  Case const from = load_case(which.name, which.overrides);
  try {
    run_case(from, options);
  } catch (KeyError const& error) {
    throw from.placed(error);
  }
}

}  // namespace nuphar::detail
