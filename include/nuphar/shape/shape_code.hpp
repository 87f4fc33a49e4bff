// Shapes in a form that kernels can evaluate. Each is a list of terms in postfix order.
#pragma once

#include "nuphar/shape/shape.hpp"

namespace nuphar::detail {

/// A Placement in a form that kernels can use.
struct Transform {
  Mat3 axes;
  Vec3 origin;
  bool is_map = false;
  Vec<Program, 3> map;
};

/// A term is either a primitive, with the transforms that lead to its coordinates, or a
/// combination of the two results before it.
struct Term {
  Combination combination = Combination::none;
  Primitive primitive;
  int first_transform = 0;
  int transforms = 0;
};

/// The nearest surface of a shape, and the primitive that it belongs to.
struct Facet : Surface {
  int term = 0;
};

/// The motion of a deforming shape's material at a point.
struct MaterialMotion {
  Vec3 velocity{};
  double density = 1;  ///< The undeformed volume that a unit volume holds.
};

/// Divides a function by the length of its gradient. That turns any function that is zero on a
/// surface into the distance near that surface.
NUPHAR_INLINE Surface normalised(Surface const& own) {
  if (abs(dot(own.normal, own.normal) - 1) < 1e-14) return own;
  double const slope = norm(own.normal);
  if (!(slope > 1e-30 && slope < infinity)) return {own.distance, {1, 0, 0}};
  return {own.distance / slope, 1 / slope * own.normal};
}

NUPHAR_INLINE Mat3 jacobian(Vec<Spacetime, 3> const& y) {
  return vec<3>([&](auto i) { return resized<3>(y[i].slope); });
}

NUPHAR_BEGIN_TAKING_CLOSURES

/// Returns the three components of a closure's gradient, followed by its value. It uses central
/// differences, because a closure takes only one type of number and so cannot take dual numbers.
template <class G>
NUPHAR_INLINE Vec<G, 4> by_differences(Vec<G, 3> const& x, double step, auto const& f) {
  Vec<G, 7> d;
  for (int n = 0; n < 7; ++n) {
    Vec<G, 3> y = x;
    if (n < 6) y[n / 2] += n % 2 == 0 ? step : -step;
    d[n] = f(y);
  }
  return vec<4>(
      [&](auto j) { return j < 3 ? (d[2 * j] - d[(2 * j + 1) % 7]) / (2 * step) : d[6]; });
}

NUPHAR_END_TAKING_CLOSURES

/// `custom(body, x)` gives the distances of the shapes that a program defines.
template <class Custom>
struct ShapeCode {
  Term const* terms = nullptr;
  Transform const* transforms = nullptr;
  Custom custom;

  /// Converts a point to a primitive's own coordinates, with the derivatives of those.
  NUPHAR_OUTLINE Vec<Spacetime, 3> carried(Term const& term, Vec3 const& x, double t) const {
    auto y = vec<3>([&](auto j) { return Spacetime::variable(x[j], j); });
    for (int n = 0; n < term.transforms; ++n) {
      Transform const& step = transforms[term.first_transform + n];
      auto const from = y;
      for (int j = 0; j < 3; ++j) {
        y[j] = step.is_map ? step.map[j](from, Spacetime::variable(t, 3))
                           : dot(step.axes[j], from - step.origin);
      }
    }
    return y;
  }

  /// Evaluates the shape that is made of `count` terms from `first` on. Each primitive is grown by
  /// the distance `surface`. The gradient of a closure is found with differences over `step`.
  NUPHAR_INLINE Facet surface(int first, int count, int body, Vec3 const& x, double t,
                              double surface, double step) const {
    Facet top;
    Facet below[most_nesting + 1];
    for (int n = first, depth = 0; n < first + count; ++n) {
      Combination const combination = terms[n].combination;
      if (combination == Combination::none) {
        if (n > first) below[depth++] = top;
        top = {primitive(terms[n], body, x, t, step), n};
        top.distance -= surface;
        continue;
      }
      if (combination == Combination::subtract) top = {{-top.distance, -top.normal}, top.term};
      Facet const& other = below[--depth];
      bool const nearer = other.distance < top.distance;
      if (nearer == (combination == Combination::unite) || std::isnan(other.distance)) top = other;
    }
    return top;
  }

  /// Returns the motion of the material at x. Its velocity is the smallest that keeps the
  /// point's coordinates in the shape constant.
  NUPHAR_OUTLINE MaterialMotion material_motion(int term, Vec3 const& x, double t) const {
    auto const y = carried(terms[term], x, t);
    Mat3 const J = jacobian(y);
    Mat3 gram = multiply(J, transpose(J));
    // A map may drop a coordinate, as one that revolves a profile does.
    each<3>([&, tiny = 1e-13 * trace(gram)](auto j) { gram[j][j] += tiny; });
    Vec3 const velocity = -dot(solve(gram, vec<3>([&](auto i) { return y[i].slope[3]; })), J);
    if (!(norm(velocity) < infinity)) return {};
    return {velocity, abs(dot(J[0], cross(J[1], J[2])))};
  }

 private:
  NUPHAR_INLINE Surface primitive(Term const& term, int body, Vec3 const& x, double t,
                                  double step) const {
    Surface own;
    if (term.primitive.kind == Primitive::Kind::custom) {
      auto const d = by_differences(x, step, [&](Vec3 const& y) { return custom(body, y); });
      own = {d[3], resized<3>(d)};
    } else if (term.transforms == 0) {
      own = term.primitive(x);
    } else {
      auto const y = carried(term, x, t);
      own = term.primitive(values_of(y));
      own.normal = resized<3>(dot(own.normal, y).slope);
    }
    return normalised(own);
  }
};

}  // namespace nuphar::detail
