#pragma once

#include "case/case.hpp"
#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// What the Reynolds number and the coefficients are based on.
struct Scales {
  double length = 1;
  double velocity = 1;
  double area = 1;
  Vec3 drag{1, 0, 0};  ///< The directions of the two forces.
  Vec3 lift{0, 1, 0};
  int stream_axis = 0;  ///< The axis nearest to the drag.
};

/// Takes what the case gives, and infers the rest as docs/case-file.md describes.
Scales infer_scales(CaseFile const& from, Survey const& survey);

}  // namespace nuphar::detail
