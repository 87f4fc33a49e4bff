#include "run/run.hpp"

#include <fmt/format.h>

#include "nuphar/core/stopwatch.hpp"
#include "output/internal_flow.hpp"
#include "output/overview.hpp"
#include "output/progress.hpp"
#include "output/results.hpp"
#include "run/earlier_state.hpp"

namespace nuphar::detail {
namespace {

CaseFile const& same_on_all_ranks(CaseFile const& from) {
  if (!on_any_rank(from_root(from.document.text) != from.document.text)) return from;
  throw Error(Error::Kind::bad_input,
              "the ranks were given different cases, and all ranks of a launch make one run. Give "
              "each case an mpirun or an srun of its own.");
}

}  // namespace

std::unique_ptr<Stepper> start_case(CaseFile const& from, FlowMaker const& make) {
  try {
    return std::make_unique<Stepper>(with_earlier_state(from), make);
  } catch (KeyError const& error) {
    throw from.placed(error);
  }
}

Run::Run(CaseFile const& from, RunOptions options)
    : case_(same_on_all_ranks(from)),
      options_(std::move(options)),
      requests_(options_.walltime),
      record_(record_of(from)),
      folder_(from, record_, options_) {
  options_.quiet = options_.quiet || !is_root();
  if (is_done() && !options_.quiet)
    fmt::print("The run in {} has finished already.\n", folder_.path().string());
}

int Run::go(Stepper& stepper, ProgramState const& state, std::function<void()> const& after_step) {
  Clock const& clock = stepper.clock();
  Overview overview = overview_of(case_, stepper.survey(), stepper.diagnostics().outgoing_speed);
  Results results(folder_.path(), folder_.files(), case_, overview, stepper);
  auto const serialize = [&](Archive& archive) {
    record_.time = clock.time();
    if (!archive.reads()) record_.serialize(archive);
    stepper.serialize(archive);
    results.serialize(archive);
    state.serialize(archive);
  };
  bool const resumed = resumes();
  if (resumed) {
    try {
      serialize(*folder_.checkpoint());
      stepper.check_controls();
    } catch (KeyError const& error) {
      throw case_.placed(error);
    }
    folder_.checkpoint()->require_read(ProgramState::prefix);
    overview.scales = results.scales();
    overview.reynolds = reynolds_of(case_, stepper.survey(), overview.scales);
  }
  results.require_free_names(resumed);
  print_warnings(overview.warnings);
  if (!options_.quiet) {
    fmt::print("{}  device     {}{}\n", describe(case_, overview), device_description(),
               rank_count() > 1 ? fmt::format(" on each of {} ranks", rank_count()) : "");
    if (resumed)
      fmt::print("  resumed    at t = {:g}, after {} steps\n", clock.time(), clock.steps());
    std::fflush(stdout);
  }
  folder_.prepare();
  resumed ? results.resume() : results.start();

  auto const save = [&] {
    stepper.verify();
    if (stepper.is_surging() && on_any_rank(exists(folder_.path() / checkpoint_name))) {
      return print_warnings(
          {"the last step looks like a blow-up, so the checkpoint stays as it was."});
    }
    results.sync();
    write_checkpoint(folder_.files(), folder_.path() / checkpoint_name, serialize);
  };
  bool asked_to_stop = false;
  try {
    asked_to_stop = march(stepper, results, after_step, save);
    stepper.verify();
  } catch (Error const& error) {
    if (error.kind() != Error::Kind::diverged) throw;
    results.views().write_failed_state();
    results.write_summary("failed", stopwatch_.seconds());
    if (auto const* const keyed = dynamic_cast<KeyError const*>(&error)) throw case_.placed(*keyed);
    throw;
  }
  try {
    results.require_free_final_names(Error::Kind::resources);
  } catch (Error const&) {
    // A file has come into the way during the run. Once it is moved, the run can be resumed.
    save();
    throw;
  }
  // A run that stops early saves before it writes its final state. Resuming then removes that
  // state, and so ends with the same files as a run that never stopped.
  if (!results.finished() && (case_.checkpoints || asked_to_stop)) save();
  results.write_final_state();
  if (results.finished() && case_.checkpoints) save();
  results.write_summary(results.finished() ? "finished" : "stopped", stopwatch_.seconds());
  if (!options_.quiet) {
    fmt::print("{} at t = {:g}, after {} steps and {:.1f} s\n{}",
               results.finished() ? "Finished" : "Stopped", clock.time(), clock.steps(),
               stopwatch_.seconds(), results.describe());
    if (asked_to_stop) fmt::print("  to go on   run it again with --resume\n");
  }
  return asked_to_stop ? stopped_early : 0;
}

bool Run::march(Stepper& stepper, Results& results, std::function<void()> const& after_step,
                std::function<void()> const& save) {
  Clock const& clock = stepper.clock();
  auto const has_steps_left = [&] { return !results.finished() && clock.steps() < options_.steps; };
  auto const intervals = [&] {
    return case_.checkpoint_every > 0 ? clock.intervals(case_.checkpoint_every) : 0;
  };
  Progress progress(clock, stepper.setup().time.end, options_.steps);
  for (std::int64_t saved = intervals(); has_steps_left();) {
    Stopwatch const stopwatch;
    stepper.step();
    results.record(stopwatch.seconds());
    if (after_step) after_step();
    if (!options_.quiet) progress.show();
    std::array counts{requests_.any() ? 1.0 : 0.0, results.views().is_writing() ? 1.0 : 0.0};
    join_ranks(counts, counts.size());
    auto const [ranks_asked_to_stop, ranks_writing] = counts;
    if (ranks_writing == 0) results.views().finish();
    if (!has_steps_left()) break;
    // A step that looks like a blow-up is not saved. The next step shows whether it was one.
    if (stepper.is_surging()) continue;
    if (ranks_asked_to_stop > 0) return true;
    if (std::exchange(saved, intervals()) < intervals()) save();
  }
  return false;
}

}  // namespace nuphar::detail
