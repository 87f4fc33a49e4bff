#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/commands.hpp"
#include "nuphar/core/words.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/io/checkpoint.hpp"
#include "nuphar/io/contour.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "nuphar/version.hpp"

namespace nuphar::detail {
namespace {

/// Converts a time in one of the forms HH:MM:SS and DAYS-HH:MM:SS, as Slurm writes them.
double seconds_in(std::string const& text) {
  std::array<unsigned, 4> n{};
  int length = 0;
  bool const has_days = std::sscanf(text.c_str(), "%9u-%n", n.data(), &length) == 1 && length > 0;
  std::string const rest = text.substr(length);
  if (text.find_first_not_of("0123456789:-") != std::string::npos ||
      rest.find('-') != std::string::npos || text.starts_with('-') ||
      std::sscanf(rest.c_str(), "%9u:%9u:%9u%n", &n[1], &n[2], &n[3], &length) != 3 ||
      length != std::ssize(rest) || max(n[2], n[3]) > 59) {
    throw CLI::ValidationError("--walltime",
                               "'" + text + "' is not a time. Write HH:MM:SS, as in 11:45:00.");
  }
  return ((24.0 * (has_days ? n[0] : 0) + n[1]) * 60 + n[2]) * 60 + n[3];
}

void add_run_flags(CLI::App& app, RunOptions& options, bool is_flow) {
  app.add_option("--out", options.out, "The output folder [out/<name>]")->type_name("DIR");
  auto* const resume =
      app.add_flag("--resume", options.resume, "Go on from the folder's checkpoint");
  app.add_flag("--overwrite", options.overwrite, "Replace the results in the folder")
      ->excludes(resume);
  app.add_option("--walltime", "Stop with a checkpoint after this much time")
      ->type_name("HH:MM:SS")
      ->each([&options](std::string const& text) { options.walltime = seconds_in(text); });
  if (!is_flow) return;
  app.add_option("--steps", options.steps, "Stop once the step count reaches this")
      ->check(CLI::Range(std::int64_t{0}, RunOptions().steps).description(""));
  app.add_flag("--quiet", options.quiet, "Print only warnings and errors");
}

CLI::App* add_case_command(CLI::App& app, std::string const& name, std::string const& description,
                           CaseOptions& which) {
  CLI::App* const command = app.add_subcommand(name, description);
  command->add_option("case", which.name, "A TOML file, or a bundled case's name")->required();
  // The values come one by one, since CLI11 would split one such as [1,2] to fill a vector.
  command->add_option("--set", "Override a key, as in parameters.Re=200; repeatable")
      ->type_name("KEY=VALUE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&which](std::string const& setting) { which.overrides.push_back(setting); });
  return command;
}

void add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App* const command = app.add_subcommand("bench", "Time the benchmarks");
  command->add_option("cases", options.cases,
                      "NAME:P, as in tgv:7, for 2^P cells a unit; or a .toml file");
  auto* const whole =
      command->add_flag("--whole", options.whole, "Time whole runs, whose flows develop");
  command->add_option("--steps", options.steps, "Steps to time [100]")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->excludes(whole);
  command->add_option("--warmup", options.warmup, "Steps before those [50]")
      ->check(CLI::Range(0, 1 << 30).description(""))
      ->excludes(whole);
  command->add_flag("--profile", options.profile, "Give each kernel's share of a step")
      ->excludes(whole);
  command->add_flag("--json", options.json, "Print JSON");
  command->callback([&] { bench(options); });
}

/// Adds a flag that takes a positive number. A count may end in k or M.
CLI::Option* add_positive(CLI::App& app, std::string const& flag, std::string const& description,
                          double& value, bool is_count = false) {
  return app.add_option(flag, description)->each([=, &value](std::string const& text) {
    double const unit = !is_count ? 1 : text.ends_with('M') ? 1e6 : text.ends_with('k') ? 1e3 : 1;
    value = unit * parse_number(text.substr(0, text.size() - int{unit > 1})).value_or(0);
    // A comma may stand for thousands or for a decimal point.
    if (value >= 1e-12 && value <= 1e12 && text.find(',') == std::string::npos) return;
    throw CLI::ValidationError(fmt::format("'{}' is not a number from 1e-12 to 1e12, such as {}.",
                                           text, is_count ? "500000 or 20M" : "0.001 or 40"));
  });
}

void add_new(CLI::App& app, NewOptions& options) {
  CLI::App* const command = app.add_subcommand("new", "Print a wind tunnel's case for a mesh");
  command->add_option("file", options.file, "An STL or OBJ file; the stream is along x, z is up")
      ->required();
  add_positive(*command, "--speed", "The stream's speed, in m/s", options.speed)
      ->type_name("U")
      ->required();
  command->add_option("--fluid", options.fluid, "air or water [air]");
  add_positive(*command, "--scale", "The file's unit in metres: 0.001 for mm [1]", options.scale)
      ->type_name("S");
  command->add_flag("--ground", options.ground, "Make the plane z = 0 a wall");
  add_positive(*command, "--cells", "The most cells on all levels [1M]", options.cells, true)
      ->type_name("N");
  command->callback([&] { new_case(options); });
}

}  // namespace

int dispatch(int argc, char** argv) {
  CLI::App app("Incompressible flow past moving bodies.", "nuphar");
  app.set_version_flag(
      "--version",
      fmt::format(
          "nuphar {}\nback end: {}\nKokkos: {}\nloops: {}\nMPI: {}\nparallel HDF5: {}\nVTK: {}",
          version, backend_name(), kokkos_version(), loops_name(), has_mpi() ? "yes" : "no",
          has_parallel_hdf5() ? "yes" : "no", has_vtk() ? "yes" : "no"));
  app.require_subcommand(0, 1);
  CaseOptions which;
  RunOptions run_options;
  BenchOptions bench_options;
  NewOptions new_options;
  bool json = false;
  int status = 0;
  add_run_flags(*add_case_command(app, "run", "Run a case", which)->callback([&] {
    status = run(which, run_options);
  }),
                run_options, true);
  std::vector<std::string> varied;
  CLI::App* const sweeping =
      add_case_command(app, "sweep", "Run a case with each combination of some values", which)
          ->callback([&] { status = sweep(which, varied, run_options); });
  sweeping->add_option("--vary", "A key and its values, as in parameters.Re=50,100; repeatable")
      ->type_name("KEY=VALUES")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->each([&varied](std::string const& flag) { varied.push_back(flag); });
  add_run_flags(*sweeping, run_options, true);
  sweeping->get_option("--out")->description("The folder of the sweep [out/<name>-sweep]");
  add_case_command(app, "check", "Check a case without running it", which)
      ->callback([&] { check(which, json); })
      ->add_flag("--json", json, "Print JSON");
  app.add_subcommand("cases", "List the bundled cases, or print one")
      ->callback([&] { cases(which.name); })
      ->add_option("name", which.name, "The case to print");
  add_new(app, new_options);
  add_bench(app, bench_options);
  try {
    app.parse(argc, argv);
  } catch (CLI::ParseError const& error) {
    return (is_root() ? app.exit(error) : error.get_exit_code()) == 0
               ? 0
               : static_cast<int>(Error::Kind::bad_input);
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return static_cast<int>(Error::Kind::bad_input);
}

RunOptions with_flags(RunOptions options, int argc, char** argv, bool is_flow) {
  CLI::App app;
  add_run_flags(app, options, is_flow);
  try {
    app.parse(argc, argv);
  } catch (CLI::Success const& help) {
    std::fflush(nullptr);
    if (is_root()) app.exit(help);
    std::cout.flush();
    std::_Exit(0);
  } catch (CLI::ParseError const& error) {
    throw Error(Error::Kind::bad_input,
                fmt::format("{}\nRun with --help for the flags.", error.what()));
  }
  if (app.count("--overwrite") > 0) options.resume = false;
  return options;
}

}  // namespace nuphar::detail
