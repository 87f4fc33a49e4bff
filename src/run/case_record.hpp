// What a checkpoint records of its case, and whether another case may go on from it.
#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

struct CaseRecord {
  std::string text;
  int dimensions = 0;
  Grid<3> grid;
  bool double_precision = false;
  double time = 0;
  std::string bodies;  ///< Their names, a line each. A program may have added some.
  std::string files;   ///< For each file that the case names, a line with its key and its checksum.

  void serialize(Archive& archive);
};

CaseRecord record_of(CaseFile const& from);

/// Throws an Error that names the first difference in the flow that two records describe.
void require_fit(CaseFile const& from, CaseRecord const& now, CaseRecord const& earlier);

}  // namespace nuphar::detail
