#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "nuphar/core/error.hpp"
#include "nuphar/grid/runtime.hpp"
#include "nuphar/version.hpp"

namespace nuphar::detail {
namespace {

CLI::App* add_case_command(CLI::App& app, std::string const& name, std::string const& description,
                           CaseOptions& which) {
  CLI::App* const command = app.add_subcommand(name, description);
  command->add_option("case", which.name, "A TOML file, or a bundled case's name")->required();
  // Into a vector of strings, CLI11 would split a value such as [1,2].
  command->add_option("--set", "Override a key, as in parameters.Re=200; repeatable")
      ->type_name("KEY=VALUE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&which](std::string const& setting) { which.overrides.push_back(setting); });
  return command;
}

void add_run(CLI::App& app, CaseOptions& which, RunOptions& options) {
  CLI::App* const command = add_case_command(app, "run", "Run a case", which);
  command->add_option("--out", options.out, "The output folder [out/<case name>]")
      ->type_name("DIR");
  command->add_option("--steps", options.steps, "Stop after so many steps")
      ->check(CLI::Range(std::int64_t{0}, options.steps).description(""));
  command->add_flag("--overwrite", options.overwrite, "Replace the results in the folder");
  command->add_flag("--quiet", options.quiet, "Print only warnings and errors");
  for (std::string const flag : {"--resume", "--walltime"}) {
    command->add_flag(flag)->group("")->each([flag](std::string const& /*value*/) {
      throw Error(Error::Kind::bad_input,
                  flag + " is not available in this version, which writes no checkpoints.");
    });
  }
  command->callback([&] { run(which, options); });
}

void add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App* const command = app.add_subcommand("bench", "Time the benchmarks");
  command->add_option("cases", options.cases,
                      "tgv:P, sphere:P or cylinder:P, with 2^P cells a unit; or a .toml file");
  command->add_option("--steps", options.steps, "Steps to time [100]")
      ->check(CLI::Range(1, 1 << 30).description(""));
  command->add_option("--warmup", options.warmup, "Steps before those [50]")
      ->check(CLI::Range(0, 1 << 30).description(""));
  command->add_flag("--profile", options.profile, "Give each kernel's share of a step");
  command->add_flag("--json", options.json, "Print JSON");
  command->callback([&] { bench(options); });
}

int dispatch(int argc, char** argv) {
  CLI::App app("Incompressible flow past moving bodies.", "nuphar");
  app.set_version_flag(
      "--version",
      fmt::format("nuphar {}\nback end: {}\nKokkos: {}\nMPI: no\nparallel HDF5: no\nVTK: no",
                  version, backend_name(), kokkos_version()));
  app.require_subcommand(0, 1);
  CaseOptions which;
  RunOptions run_options;
  BenchOptions bench_options;
  bool json = false;
  add_run(app, which, run_options);
  add_case_command(app, "check", "Check a case without running it", which)
      ->callback([&] { check(which, json); })
      ->add_flag("--json", json, "Print JSON");
  app.add_subcommand("cases", "List the bundled cases, or print one")
      ->callback([&] { cases(which.name); })
      ->add_option("name", which.name, "The case to print");
  add_bench(app, bench_options);
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(Error::Kind::bad_input);
  }
  if (!app.get_subcommands().empty()) return 0;
  fmt::print(stderr, "{}", app.help());
  return static_cast<int>(Error::Kind::bad_input);
}

int report(char const* message, Error::Kind kind) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: %s\n", message);
  return static_cast<int>(kind);
}

}  // namespace
}  // namespace nuphar::detail

int main(int argc, char** argv) {
  using nuphar::Error, nuphar::detail::report;
  try {
    return nuphar::detail::dispatch(argc, argv);
  } catch (Error const& error) {
    return report(error.what(), error.kind());
  } catch (std::bad_alloc const&) {
    return report("out of memory. Use fewer cells.", Error::Kind::resources);
  } catch (std::exception const& error) {
    return report(error.what(), Error::Kind::resources);
  }
}
