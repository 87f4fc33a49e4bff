// What `check` reports of a case, and `run` before it starts.
#pragma once

#include "output/scales.hpp"

namespace nuphar::detail {

struct BodyOverview {
  std::string name;
  double volume;
  double cells_across;  ///< Where it is narrowest.
  double blockage;      ///< Its share of the domain's section across the stream.
  double thickening;    ///< The volume that its thin parts gain.
};

struct Overview {
  Scales scales;
  double cells;
  double reynolds;
  double memory_bytes;
  std::vector<BodyOverview> bodies;
  std::vector<std::string> warnings;
};

/// `outgoing_speed` is that of the flow at the start, where it is known.
Overview overview_of(CaseFile const& from, Survey const& survey, double outgoing_speed = 0);

/// Some lines for people to read.
std::string describe(CaseFile const& from, Overview const& overview);

/// A line for each of the first few bodies.
std::string list_bodies(std::size_t count, std::function<std::string(std::size_t)> const& line);

void print_warnings(std::vector<std::string> const& warnings);

}  // namespace nuphar::detail
