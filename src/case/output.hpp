// The tables of a case file that say what to write.
#pragma once

#include "case/case.hpp"

namespace nuphar::detail {

/// Returns the fields that are written when a case lists none.
std::vector<OutputField> usual_fields();

/// Reads [output], and the lines, probes, sections, slices and isosurfaces. The setup must have its
/// models.
void read_outputs(Entry const& root, CaseFile& result);

}  // namespace nuphar::detail
