#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "case/bundled.hpp"
#include "cli/commands.hpp"
#include "nuphar/core/stopwatch.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/exec/profile.hpp"
#include "nuphar/exec/runtime.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "output/history.hpp"
#include "run/earlier_state.hpp"

namespace nuphar::detail {
namespace {

using Json = nlohmann::ordered_json;

CaseFile benchmark(std::string const& name, BundledFiles const& files) {
  if (name.ends_with(".toml")) return load_case(name);
  auto const colon = name.find(':');
  std::string const power = colon == std::string::npos ? "" : name.substr(colon + 1);
  if (power.empty() || power.size() > 2 ||
      power.find_first_not_of("0123456789") != std::string::npos) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format("'{}' is not NAME:P, as in tgv:7, for 2^P cells to the unit length.", name));
  }
  return parse_case(files.text(name.substr(0, colon)), name, {"parameters.P=" + power});
}

void step(Stepper& stepper) {
  if (stepper.clock().finished())
    throw KeyError("time.end", "the case ends too soon. Raise time.end, or time fewer steps.");
  stepper.step();
}

/// What each kernel costs in some more steps, the slowest first.
Json profile(Stepper& stepper, int steps, double bandwidth) {
  Profile costs;
  record_kernels(&costs);
  Stopwatch const stopwatch;
  for (int n = 0; n < steps; ++n) step(stepper);
  double const total = stopwatch.seconds();
  record_kernels(nullptr);
  std::vector<std::pair<std::string, Cost>> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted, std::greater<>(),
                    [](auto const& entry) { return entry.second.seconds; });
  double const cells = stepper.cells();
  Json kernels;
  for (auto const& [label, cost] : sorted) {
    // The first rank stands for all.
    double const bytes = cost.bytes * rank_count();
    kernels[label] = {{"share", cost.seconds / total},
                      {"bytes_per_cell_step", bytes / cells / steps},
                      {"of_copy_bandwidth", bytes / cost.seconds / bandwidth}};
  }
  return kernels;
}

Json measure(std::string const& name, CaseFile const& from, BenchOptions const& options,
             double bandwidth) {
  Stepper stepper(with_earlier_state(from));
  Scales const scales = infer_scales(from, stepper.survey());
  for (int n = 0; n < options.warmup && !options.whole; ++n) step(stepper);

  double const h = from.setup.finest_spacing();
  double const start = stepper.clock().time();
  double waterlily_time = 0;
  double cycles = 0;
  double divergence = 0;
  fence();
  wait_for_ranks();
  MessageCounts const before = message_counts();
  Stopwatch const stopwatch;
  int steps = 0;
  for (; options.whole ? !stepper.clock().finished() : steps < options.steps; ++steps) {
    waterlily_time += h / (stepper.diagnostics().outgoing_speed + 5 * from.setup.viscosity / h);
    step(stepper);
    history_row(stepper, from, scales);
    cycles += stepper.diagnostics().pressure_cycles;
    divergence = max(divergence, stepper.diagnostics().rms_divergence);
  }
  fence();
  double const seconds = stopwatch.seconds() / steps;
  std::array sent{message_counts().messages - before.messages,
                  message_counts().bytes - before.bytes,
                  message_counts().reductions - before.reductions};
  join_ranks(sent, 0);
  auto const cells = static_cast<std::int64_t>(stepper.cells());
  Json result{{"case", name},
              {"cells", cells},
              {"steps", steps},
              {"ns_per_cell_step", 1e9 * seconds / static_cast<double>(cells)},
              {"ms_per_step", 1e3 * seconds},
              {"step_ratio", (stepper.clock().time() - start) / waterlily_time},
              {"cycles_per_solve", cycles / steps / 2},
              {"rms_divergence", divergence / scales.velocity},
              {"bytes_per_cell", stepper.bytes_per_cell()},
              {"ranks", rank_count()},
              {"messages_per_step", sent[0] / steps},
              {"message_bytes_per_step", sent[1] / steps},
              {"reductions_per_step", sent[2] / steps},
              {"copy_gb_per_s", bandwidth / 1e9}};
  if (options.profile) result["profile"] = profile(stepper, min(options.steps, 20), bandwidth);
  return result;
}

void print_row(Json const& row) {
  auto const number = [&](char const* key) { return row[key].get<double>(); };
  fmt::print("{:<12}{:>12.0f}{:>9.4g}{:>9.4g}{:>8.3f}{:>8.2f}{:>10.2g}{:>8.1f}{:>8.0f}\n",
             row["case"].get<std::string>(), number("cells"), number("ns_per_cell_step"),
             number("ms_per_step"), number("step_ratio"), number("cycles_per_solve"),
             number("rms_divergence"), number("bytes_per_cell"), number("copy_gb_per_s"));
  Json const kernels = row.value("profile", Json::object());
  if (!kernels.empty())
    fmt::print("  {:<24}{:>8}{:>9}{:>9}\n", "kernel", "share", "B/cell", "of copy");
  for (auto const& [label, kernel] : kernels.items()) {
    fmt::print("  {:<24}{:>7.1f}%", label, 100 * kernel["share"].get<double>());
    if (double const bytes = kernel["bytes_per_cell_step"]; bytes > 0)
      fmt::print("{:>9.1f}{:>8.0f}%", bytes, 100 * kernel["of_copy_bandwidth"].get<double>());
    fmt::print("\n");
  }
  std::fflush(stdout);
}

}  // namespace

void bench(BenchOptions const& options) {
  std::vector<std::string> names = options.cases;
  if (names.empty()) names = {"tgv:7", "sphere:4", options.whole ? "channel:2" : "cylinder:4"};
  std::vector<CaseFile> loaded;
  loaded.reserve(names.size());
  for (std::string const& name : names)
    loaded.push_back(benchmark(name, options.whole ? whole_runs() : benchmark_cases()));
  Runtime const runtime;
  double const bandwidth = copy_bandwidth();
  bool const table = !options.json && is_root();
  if (table) {
    fmt::print("{}\n{:<12}{:>12}{:>9}{:>9}{:>8}{:>8}{:>10}{:>8}{:>8}\n", device_description(),
               "case", "cells", "ns/cell", "ms/step", "dt/WL", "cycles", "rms div", "B/cell",
               "GB/s");
  }
  Json rows = Json::array();
  for (std::size_t n = 0; n < loaded.size(); ++n) {
    try {
      rows.push_back(measure(names[n], loaded[n], options, bandwidth));
    } catch (KeyError const& error) {
      throw Error(error.kind(), names[n] + ": " + error.what());
    }
    if (table) print_row(rows.back());
  }
  if (options.json && is_root()) fmt::print("{}\n", rows.dump(2));
}

}  // namespace nuphar::detail
