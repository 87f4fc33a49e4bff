#include "run.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "overview.hpp"
#include "progress.hpp"
#include "results.hpp"

namespace nuphar::detail {
namespace {

/// The files that the run will replace. A case.toml that is the case itself is no result.
std::vector<std::filesystem::path> replaced_files(std::filesystem::path const& folder,
                                                  CaseFile const& from, bool overwrite) {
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

void march(Stepper& stepper, Results& results, RunOptions const& options,
           std::function<void()> const& after_step) {
  Clock const& clock = stepper.clock();
  Progress progress(stepper.setup().time.end, options.steps);
  while (!clock.finished() && clock.steps() < options.steps) {
    Stopwatch const stopwatch;
    stepper.step();
    results.record(stopwatch.seconds());
    if (after_step) after_step();
    if (!options.quiet) progress.show(clock);
  }
}

std::filesystem::path folder_for(CaseFile const& from, RunOptions const& options) {
  return options.out.empty() ? "out/" + from.name : options.out;
}

}  // namespace

std::unique_ptr<Stepper> start_case(CaseFile const& from, FlowMaker const& make) {
  try {
    return std::make_unique<Stepper>(from.setup, make);
  } catch (KeyError const& error) {
    throw from.placed(error);
  }
}

void run_case(CaseFile const& from, Stepper& stepper, RunOptions const& options,
              std::function<void()> const& after_step, Stopwatch const& stopwatch) {
  auto const folder = folder_for(from, options);
  auto const replaced = replaced_files(folder, from, options.overwrite);
  Overview const overview =
      overview_of(from, stepper.survey(), stepper.diagnostics().outgoing_speed);
  print_warnings(overview.warnings);
  if (!options.quiet)
    fmt::print("{}  device     {}\n", describe(from, overview), device_description());
  std::fflush(stdout);

  for (auto const& file : replaced) remove(file);
  Results results(folder, from, overview.scales, stepper);
  try {
    march(stepper, results, options, after_step);
  } catch (Error const& error) {
    if (error.kind() == Error::Kind::diverged) results.write_summary("failed", stopwatch.seconds());
    throw;
  }
  Clock const& clock = stepper.clock();
  results.write_final_state();
  results.write_summary(clock.finished() ? "finished" : "stopped", stopwatch.seconds());
  if (options.quiet) return;
  fmt::print("{} at t = {:g}, after {} steps and {:.1f} s\n{}",
             clock.finished() ? "Finished" : "Stopped", clock.time(), clock.steps(),
             stopwatch.seconds(), results.describe());
}

void run(CaseOptions const& which, RunOptions const& options) {
  Stopwatch const stopwatch;
  CaseFile const from = load_case(which.name, which.overrides);
  // A taken folder is refused before the start, which may be slow.
  replaced_files(folder_for(from, options), from, options.overwrite);
  Runtime const runtime;
  run_case(from, *start_case(from), options, {}, stopwatch);
}

}  // namespace nuphar::detail
