#include <fmt/format.h>

#include <mutex>

#include "cli/commands.hpp"
#include "cli/sweep_table.hpp"
#include "nuphar/core/spelling.hpp"
#include "nuphar/core/threads.hpp"
#include "nuphar/exec/runtime.hpp"
#include "nuphar/flow/memory.hpp"
#include "output/file_names.hpp"
#include "output/overview.hpp"
#include "run/run.hpp"

namespace nuphar::detail {
namespace {

CaseOptions case_number(std::size_t n, CaseOptions which, SweepPlan const& plan) {
  for (std::string const& setting : plan.settings(n)) which.overrides.push_back(setting);
  return which;
}

/// Returns the name of the case. If no combination can be read, as after a mistyped key, this
/// throws the error of the first.
std::string name_of_any(CaseOptions const& which, SweepPlan const& plan) {
  std::exception_ptr first;
  for (std::size_t n = 0; n < plan.size(); ++n) {
    try {
      return load_case(which.name, case_number(n, which, plan).overrides).name;
    } catch (Error const&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

/// Refuses a key whose values change nothing, as when a later key is another name for it.
void require_effects(CaseOptions const& which, SweepPlan const& plan) {
  auto const text_with = [&](std::vector<std::string> settings) -> std::optional<std::string> {
    settings.insert(settings.begin(), which.overrides.begin(), which.overrides.end());
    try {
      return load_case(which.name, settings).document.text;
    } catch (Error const&) {
      return {};
    }
  };
  auto const first = plan.settings(0);
  auto const last = plan.settings(plan.size() - 1);
  auto const text = text_with(first);
  for (std::size_t k = 0; text && k + 1 < first.size(); ++k) {
    auto changed = first;
    changed[k] = last[k];
    if (changed == first || text_with(changed) != text) continue;
    throw Error(Error::Kind::bad_input,
                fmt::format("--vary: {} and {} give the same case, as if a later --vary set the "
                            "same key. Remove one of the two flags.",
                            first[k], last[k]));
  }
}

/// Whether a case is too small to keep a GPU, or many cores, busy on its own.
bool is_small(CaseOptions const& which) {
  constexpr double most_bytes = 100e6;
  try {
    Setup const setup = load_case(which.name, which.overrides).setup;
    return memory_needed(setup, {plan_refinement(setup)}) < most_bytes;
  } catch (Error const&) {
    // Its run will report this.
    return true;
  }
}

class Sweep {
 public:
  Sweep(CaseOptions const& which, SweepPlan const& plan, RunOptions const& options)
      : which_(which), plan_(plan), options_(options) {
    as_root([&] {
      files_.load();
      if (files_.lists(path_) && !options.resume && !options.overwrite)
        refuse_earlier_results(folder_);
      files_.require_free(path_);
    });
    lock_.claim();
  }

  /// Returns the exit status.
  int go() {
    Runtime const runtime;
    while (has_cases_left()) {
      if (rank_count() == 1 && plan_.size() > 1)
        on_host_threads(static_cast<int>(std::min(plan_.size(), most_at_once)),
                        [&](std::int64_t) { run_small_cases(); });
      if (has_cases_left()) run_case(next_++, false);
      next_is_large_ = false;
    }
    write_table();
    if (!options_.quiet && is_root()) {
      fmt::print("\n{} of {} cases have finished, and {} failed\n  table      {}\n", finished_,
                 plan_.size(), failures_.size(), path_.string());
      fmt::print("  a plot     nuphar-post plot {}\n", for_shell(folder_));
      if (stopped_) fmt::print("  to go on   run it again with --resume\n");
    }
    if (stopped_) return stopped_early;
    return failures_.empty() ? 0 : failures_.begin()->second;
  }

 private:
  static constexpr std::size_t most_at_once = 32;

  bool has_cases_left() {
    if (next_ == plan_.size()) return false;
    // A large table is left out of date while its cases take less time than writing it does.
    if (since_writing_.seconds() >= 10 * (seconds_to_write_ - 0.1)) write_table();
    stopped_ = stopped_ || on_any_rank(requests_.any());
    return !stopped_;
  }

  /// Several threads call this at once. Each takes the next case for as long as that is small.
  void run_small_cases() {
    Context context(single_rank(), Context::Stream::own);
    Context::Scope const scope(context);
    std::unique_lock lock(mutex_);
    while (has_cases_left() && !next_is_large_) {
      next_is_large_ = !is_small(case_number(next_, which_, plan_));
      if (next_is_large_) return;
      std::size_t const n = next_++;
      lock.unlock();
      run_in(context, [&] { run_case(n, true); });
      lock.lock();
    }
  }

  /// A case that runs beside others prints only how it has ended.
  void run_case(std::size_t n, bool beside_others) {
    std::string const title =
        fmt::format("case {} of {} ({})", n + 1, plan_.size(), fmt::join(plan_.settings(n), ", "));
    bool const prints = !options_.quiet && is_root();
    if (prints && !beside_others) fmt::print("\n{}\n", title);
    warnings_concern = beside_others ? title + ": " : "";
    RunOptions options = options_;
    options.out = folder_ / plan_.folder(n);
    options.quiet = options.quiet || beside_others;
    try {
      int const status = run(case_number(n, which_, plan_), options);
      std::lock_guard const lock(mutex_);
      stopped_ = stopped_ || status == stopped_early;
      as_root([&] {
        auto const end = table_.add_summary(n, std::filesystem::path(options.out) / summary_name);
        if (end == "finished") ++finished_;
        if (prints && beside_others) fmt::print("{}: {}\n", title, end);
      });
    } catch (Error const& error) {
      // One rank may run out of something alone, and the others would then wait for it.
      if (error.kind() == Error::Kind::resources && rank_count() > 1) throw;
      fail(n, title, error);
    } catch (std::bad_alloc const&) {
      if (rank_count() > 1) throw;
      fail(n, title, {Error::Kind::resources, "out of memory. Use fewer cells."});
    }
  }

  void fail(std::size_t n, std::string const& title, Error const& error) {
    std::lock_guard const lock(mutex_);
    if (is_root()) print_error(fmt::format("{}: {}", title, error.what()).c_str());
    table_.add_failure(n, error.what());
    failures_[n] = static_cast<int>(error.kind());
  }

  void write_table() {
    Stopwatch const stopwatch;
    std::fflush(stdout);
    if (is_root()) files_.write(path_, table_.text());
    seconds_to_write_ = stopwatch.seconds();
    since_writing_ = {};
  }

  CaseOptions const& which_;
  SweepPlan const& plan_;
  RunOptions const& options_;
  std::filesystem::path folder_ = options_.out;
  std::filesystem::path path_ = folder_ / "sweep.csv";
  FolderLock lock_{folder_};
  WrittenFiles files_{folder_ / (std::string(".sweep") + record_name)};
  StopRequests requests_{options_.walltime};
  std::mutex mutex_;  ///< It guards all that follows.
  SweepTable table_{plan_};
  std::size_t next_ = 0;
  bool next_is_large_ = false;
  bool stopped_ = false;
  Stopwatch since_writing_;
  double seconds_to_write_ = 0;
  int finished_ = 0;
  std::map<std::size_t, int> failures_;  ///< The exit status of each case that has failed.
};

}  // namespace

int sweep(CaseOptions const& which, std::vector<std::string> const& varied, RunOptions options) {
  SweepPlan const plan(varied);
  std::string const name = name_of_any(which, plan);
  require_effects(which, plan);
  if (options.out.empty()) options.out = "out/" + name + "-sweep";
  return Sweep(which, plan, options).go();
}

}  // namespace nuphar::detail
