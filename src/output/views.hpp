// Writes a run's snapshots, slices, surfaces, isosurfaces, tracers and lines. All ranks call each
// function together, except those that are const.
#pragma once

#include "case/case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/io/series.hpp"
#include "output/surfaces.hpp"

namespace nuphar::detail {

class Views {
 public:
  Views(std::filesystem::path folder, WrittenFiles& files, CaseFile const& from, Stepper& stepper);
  Views(Views const&) = delete;
  Views& operator=(Views const&) = delete;

  /// Throws if a series would replace a file that is not its own. Only the root calls this.
  void require_free_names(bool resumes) const;

  /// Adds the last step to the statistics of the surfaces.
  void gather();

  /// Writes the output that is due now. After the `last` step, everything is due.
  void write(bool last = false);

  /// Writes a snapshot of a flow that has blown up, even if the case asks for no snapshots.
  void write_failed_state();

  /// Whether this rank is still writing a snapshot in the background.
  bool is_writing() const { return outputs_[0].series.is_writing(); }
  /// Waits for that snapshot, and lists it in the index.
  void finish() { outputs_[0].series.finish(); }

  void serialize(Archive& archive);
  /// Removes the files from after the checkpoint that `serialize` has read.
  void resume();

  /// The index of the snapshots.
  std::filesystem::path index() const { return outputs_[0].series.index(); }

 private:
  /// A series of files, with the rule for when to add one.
  struct Output {
    Series series;
    double every;  ///< The time between files. With zero, only the final state is written.
    std::function<void(Series&)> write;  ///< This is empty if the case asks for no such files.
    std::int64_t intervals = -1;         ///< How often `every` had passed at the previous step.
    bool is_current = false;             ///< Whether it had a file for the time of the checkpoint.
  };

  double time() const { return stepper_.clock().time(); }
  std::int64_t intervals(Output const& output) const;
  double resume_time(Output const& output) const;
  PolyData surface_of(Isosurface const& isosurface) const;
  PolyData points_of(int seeding);
  void write_line(Line const& line) const;

  std::filesystem::path folder_;
  WrittenFiles& files_;
  CaseFile const& case_;
  Stepper& stepper_;
  Surfaces surfaces_{stepper_};
  std::vector<Output> outputs_;  ///< The snapshots come first.
};

}  // namespace nuphar::detail
