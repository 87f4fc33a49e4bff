#pragma once

#include "case/case.hpp"
#include "nuphar/flow/survey.hpp"

namespace nuphar::detail {

/// The reference scales of the Reynolds number and of the force coefficients.
struct Scales {
  double length = 1;
  double velocity = 1;
  double area = 1;
  Vec3 drag{1, 0, 0};   ///< The unit vector along which drag is measured.
  Vec3 lift{0, 1, 0};   ///< The unit vector along which lift is measured.
  int stream_axis = 0;  ///< The axis that is nearest to the direction of the stream.

  void serialize(Archive& archive) {
    archive.record("output/scales", length, velocity, area, drag, lift);
  }
};

/// Takes the scales that the case gives, and infers the others as docs/case-file.md describes.
Scales infer_scales(CaseFile const& from, Survey const& survey);

}  // namespace nuphar::detail
