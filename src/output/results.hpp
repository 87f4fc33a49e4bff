// The files of a run, but for its checkpoint. All ranks make each call together.
#pragma once

#include "nuphar/flow/stepper.hpp"
#include "output/coefficients.hpp"
#include "output/history_file.hpp"
#include "output/overview.hpp"
#include "output/views.hpp"

namespace nuphar::detail {

class Results {
 public:
  Results(std::filesystem::path folder, CaseFile const& from, Overview const& overview,
          Stepper& stepper);

  void serialize(Archive& archive);

  /// Writes the case and the state at the start.
  void start();
  /// Writes the case, and cuts the files back to what `keep` has read.
  void resume();

  /// Waits until the disk has all that is written so far.
  void sync();

  Views& views() { return views_; }

  /// Notes a step that took so many seconds, and writes what is due.
  void record(double seconds);

  /// Writes the last row, snapshot and lines.
  void write_final_state();

  /// Writes it and the preview. `status` is finished, stopped or failed.
  void write_summary(std::string const& status, double wall_seconds);

  /// The main results, for people to read.
  std::string describe() const;

 private:
  bool open_files();
  void write_row();

  double ns_per_cell_step() const;
  double strouhal(Coefficients const& c) const {
    return c.frequency * scales_.length / scales_.velocity;
  }

  std::filesystem::path folder_;
  CaseFile const& case_;
  Overview const& overview_;
  Scales scales_;  ///< Those of the first run, if this one resumes it.
  Stepper& stepper_;
  HistoryFile history_;
  std::int64_t last_row_ = -1;  ///< Its step.
  Views views_;
  std::vector<ForceSeries> forces_;
  double step_seconds_ = 0;
  double timed_steps_ = 0;
};

}  // namespace nuphar::detail
