// The overview of a case that `check` prints, and that `run` prints before its first step.
#pragma once

#include "output/boundary_layers.hpp"
#include "output/scales.hpp"

namespace nuphar::detail {

struct BodyOverview {
  std::string name;
  double volume;
  double cells_across;  ///< Its width in cells, along the axis on which that is least.
  double blockage;      ///< The share of the domain's cross-section that it covers.
  double thickening;    ///< The volume that its thin parts gain.
};

struct LevelOverview {
  double spacing;
  double cells = 0;
  int boxes = 0;
};

struct Overview {
  Scales scales;
  double cells;
  double reynolds;
  double memory_bytes;
  bool internal;
  std::vector<LevelOverview> levels;  ///< The base grid comes first.
  std::vector<BodyOverview> bodies;
  BoundaryLayers layers;
  std::vector<std::string> warnings;
};

/// `outgoing_speed` is `Diagnostics::outgoing_speed` at the start, or zero if no flow has been
/// made.
Overview overview_of(CaseFile const& from, Survey const& survey, double outgoing_speed = 0);

/// Returns the overview as lines of text.
std::string describe(CaseFile const& from, Overview const& overview);

/// Returns line(n) for each of the first few bodies, and says how many more there are.
std::string list_bodies(std::size_t count, std::function<std::string(std::size_t)> const& line);

void print_warnings(std::vector<std::string> const& warnings);

/// It stands before the warnings of this thread, to tell apart runs that go on side by side.
inline thread_local std::string warnings_concern;

}  // namespace nuphar::detail
