// What a run writes of the flow in space: snapshots, slices, surfaces and lines.
#pragma once

#include "case.hpp"
#include "nuphar/flow/stepper.hpp"
#include "nuphar/io/vtk.hpp"

namespace nuphar::detail {

class Views {
 public:
  Views(std::filesystem::path folder, CaseFile const& from, Stepper& stepper);

  /// Writes what is due now. After the `last` step, that is all that this step has not yet written.
  void write(bool last = false);

 private:
  struct SliceSeries {
    Series series;
    double intervals = -1;   ///< How many times its `every` had passed when it was last written,
    std::int64_t step = -1;  ///< and the step.
  };

  Image image_of(Slice const& slice) const;
  void write_snapshot();
  void write_surfaces();
  void write_line(Line const& line) const;

  std::filesystem::path folder_;
  CaseFile const& case_;
  Stepper& stepper_;
  Series snapshots_;
  std::vector<SliceSeries> slices_;
  std::vector<Series> surfaces_;
};

}  // namespace nuphar::detail
