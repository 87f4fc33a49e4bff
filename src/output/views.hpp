// What a run writes of the flow in space: snapshots, slices, surfaces and lines. All ranks make
// each call together, but for `is_writing` and `index`.
#pragma once

#include "case/case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/io/series.hpp"

namespace nuphar::detail {

class Views {
 public:
  Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper);
  Views(Views const&) = delete;
  Views& operator=(Views const&) = delete;

  /// Writes what is due now. After the `last` step, that is all that this step has not yet written.
  void write(bool last = false);

  /// Writes a snapshot, even if the case wants none.
  void write_failed_state();

  /// As for a Series.
  bool is_writing() const;
  void finish();

  void serialize(Archive& archive);
  /// Removes what came after the state that `keep` has read.
  void resume();

  /// Of the snapshots.
  std::filesystem::path index() const { return tracks_[0].series.index(); }

 private:
  struct Track {
    Series series;
    double every;  ///< Zero for the final state alone.
    std::function<void(Series&)> write;
    std::int64_t intervals = -1;  ///< How often `every` had passed at the last look.
    bool is_current = false;      ///< Whether it had a file for the time of the checkpoint.
  };

  double time() const { return stepper_.clock().time(); }
  std::int64_t intervals(Track const& track) const;
  CellArray array_of(OutputField const& field) const;
  void write_snapshot(Series& series, std::vector<OutputField> const& fields) const;
  Image image_of(Slice const& slice) const;
  PolyData surface_of(int body) const;
  PolyData surface_of(Isosurface const& isosurface) const;
  void write_line(Line const& line) const;

  std::filesystem::path folder_;
  CaseFile const& case_;
  Stepper& stepper_;
  std::vector<Track> tracks_;  ///< The snapshots come first.
};

}  // namespace nuphar::detail
