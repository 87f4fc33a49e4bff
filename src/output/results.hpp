// Writes the files of a run, except its checkpoint and its case. All ranks call each function
// together.
#pragma once

#include "nuphar/flow/stepper.hpp"
#include "output/coefficients.hpp"
#include "output/goal_watch.hpp"
#include "output/history_file.hpp"
#include "output/overview.hpp"
#include "output/views.hpp"

namespace nuphar::detail {

class Results {
 public:
  Results(std::filesystem::path folder, WrittenFiles& files, CaseFile const& from,
          Overview const& overview, Stepper& stepper);

  void serialize(Archive& archive);

  /// Throws if any file that the run will write would replace one that is not its own.
  void require_free_names(bool resumes) const;
  /// Does the same for the files that are written only at the end.
  void require_free_final_names(Error::Kind kind) const;

  /// Writes the state at the start.
  void start();
  /// Cuts the files back to the checkpoint that `serialize` has read.
  void resume();

  /// Waits until the disk has all that is written so far.
  void sync();

  Views& views() { return views_; }
  /// A resumed run keeps the scales with which it began.
  Scales const& scales() const { return scales_; }

  /// Whether the run has come to its end, or has met its goal before that.
  bool finished() const { return stepper_.clock().finished() || goal_.is_over(); }

  /// Takes note of a step, which took so many seconds, and writes the output that is due.
  void record(double seconds);

  /// Writes the last row, snapshot and lines.
  void write_final_state();

  /// Writes the summary and the preview. `status` is finished, stopped or failed.
  void write_summary(std::string const& status, double wall_seconds);

  /// The main results, for people to read.
  std::string describe() const;

 private:
  void write_row();

  /// Gives a body's coefficients, without a start-up of this length.
  Coefficients coefficients(std::size_t body, double start_up) const;

  /// Gives the mean rate at which a body works on the fluid. That of a deformation is not known.
  double power(std::size_t body, double start_up) const;

  double ns_per_cell_step() const;
  double strouhal(Coefficients const& c) const {
    return c.frequency * scales_.length / scales_.velocity;
  }

  std::filesystem::path folder_;
  WrittenFiles& files_;
  CaseFile const& case_;
  Overview const& overview_;
  Scales scales_;  ///< A resumed run keeps the scales with which it began.
  Stepper& stepper_;
  HistoryFile history_;
  std::int64_t last_row_ = -1;  ///< The step of the history's last row.
  Views views_;
  std::vector<ForceSeries> forces_;
  std::vector<ForceSeries> powers_;      ///< The first of each pair is the power.
  std::vector<Throughput> throughputs_;  ///< These are the values in the summary.
  GoalWatch goal_{case_, stepper_, scales_, forces_};
  double step_seconds_ = 0;
  double timed_steps_ = 0;
};

}  // namespace nuphar::detail
