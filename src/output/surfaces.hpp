// The loads on the bodies' walls, and their statistics. All ranks call each function together.
#pragma once

#include "nuphar/flow/stepper.hpp"
#include "nuphar/io/vtk.hpp"

namespace nuphar::detail {

/// When the statistics start, each point of the surfaces gets a gauge that stays with its body. The
/// surface of a moving body is cut anew for each file, and its points take the nearest gauges.
class Surfaces {
 public:
  explicit Surfaces(Stepper& stepper) : stepper_(stepper) {}

  /// Adds the last step to the statistics, if they have started.
  void gather();

  PolyData of(int body);

  void serialize(Archive& archive);

 private:
  std::vector<Gauge> const& gauges();
  void add_statistics(std::vector<Gauge> const& points, std::vector<WallReading> const& readings,
                      PolyData& surface);

  Stepper& stepper_;
  bool started_ = false;
  /// A copy of the flow's gauges, which holds until the next step. They are sorted by their bins.
  std::vector<Gauge> gauges_;
  std::vector<double> spacings_;  ///< The different spacings of those gauges.
};

}  // namespace nuphar::detail
