// What a run writes of the flow in space: snapshots, slices, surfaces and lines. All ranks make
// each call together, but for those that are const.
#pragma once

#include "case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/io/series.hpp"

namespace nuphar::detail {

class Views {
 public:
  Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper);

  /// Writes what is due now. After the `last` step, that is all that this step has not yet written.
  void write(bool last = false);
  void write_snapshot(std::vector<OutputField> const& fields);

  /// As for a Series.
  bool is_writing() const;
  void finish();

  void keep(Archive& archive);
  /// Removes what came after the state that `keep` has read.
  void resume();

  /// Of the snapshots.
  std::filesystem::path index() const { return tracks_[case_.vtkhdf ? 1 : 0].series.index(); }

 private:
  struct Track {
    Series series;
    std::int64_t intervals =
        -1;                   ///< For a slice, how often its `every` had passed at the last file.
    bool is_current = false;  ///< Whether it had a file for the time of the checkpoint.
  };

  Track& slice_track(std::size_t n) { return tracks_[2 + n]; }
  Track& surface_track(std::size_t n) { return tracks_[2 + case_.slices.size() + n]; }
  std::int64_t intervals(Slice const& slice) const;
  Image image_of(Slice const& slice) const;
  void write_surfaces();
  void write_line(Line const& line) const;

  std::filesystem::path folder_;
  CaseFile const& case_;
  Stepper& stepper_;
  std::vector<Track> tracks_;  ///< Snapshots in both formats, slices, and then surfaces.
};

}  // namespace nuphar::detail
