// The tables of a case file that say what to write.
#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

std::vector<OutputField> usual_fields();

/// Reads [output], and the lines, probes, slices and isosurfaces. The setup must have its models.
void read_outputs(Entry const& root, CaseFile& result);

}  // namespace nuphar::detail
