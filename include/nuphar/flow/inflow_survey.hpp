// The part of a survey that checks the eddies of turbulent inflows.
#pragma once

#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// Throws a KeyError if an intensity makes no sense, or if no cells on the inflow can carry the
/// eddies.
void survey_eddies(Setup const& setup, Patches const& patches, SolidMask const& mask);

/// Tells why the eddies of a side will differ from what the case asks for, or gives an empty text.
std::string eddy_warning(Setup const& setup, Patches const& patches, Side const& side);

}  // namespace nuphar::detail
