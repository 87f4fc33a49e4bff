// The output folder of a run.
#pragma once

#include "coefficients.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/grid/runtime.hpp"
#include "nuphar/io/file.hpp"
#include "scales.hpp"
#include "views.hpp"

namespace nuphar::detail {

/// The files in a folder that a run wrote, or would write over.
std::vector<std::filesystem::path> earlier_results(std::filesystem::path const& folder);

class Results {
 public:
  /// Writes the case and the state at the start.
  Results(std::filesystem::path folder, CaseFile const& from, Scales const& scales,
          Stepper& stepper);

  /// Notes a step that took so many seconds, and writes what is due.
  void record(double seconds);

  /// Writes the last row, snapshot and lines.
  void write_final_state();

  /// `status` is finished, stopped or failed.
  void write_summary(std::string const& status, double wall_seconds);

  /// The main results, for people to read.
  std::string describe() const;

 private:
  void write_row();

  double ns_per_cell_step() const;
  double strouhal(Coefficients const& c) const {
    return c.frequency * scales_.length / scales_.velocity;
  }

  std::filesystem::path folder_;
  CaseFile const& case_;
  Scales scales_;
  Stepper& stepper_;
  OutputFile history_;
  Stopwatch since_flush_;
  Views views_;
  std::vector<ForceSeries> forces_;
  double step_seconds_ = 0;
};

}  // namespace nuphar::detail
