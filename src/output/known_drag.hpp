// Decides from a body's forces when its start-up is over, and when its mean drag is known.
#pragma once

#include "output/coefficients.hpp"

namespace nuphar::detail {

/// Returns the length of the start-up in the forces until the time `end`. It is at most the share
/// `most` of that time.
double start_up_of(ForceSeries const& forces, double end, double most);

/// Returns whether the forces between two times fluctuate about fixed means, and give the mean drag
/// to within this relative tolerance.
bool is_drag_known(ForceSeries const& forces, double from, double to, double tolerance);

/// Returns whether the drag has all but stopped changing. That does not make it known, since a slow
/// drift or an instability may lie under it.
bool is_drag_calm(ForceSeries const& forces, double from, double to, double tolerance);

/// Returns whether nothing but rounding has broken the flow's symmetry between two times.
bool has_no_lift(ForceSeries const& forces, double from, double to);

}  // namespace nuphar::detail
