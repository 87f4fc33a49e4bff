// The places of a staggered grid at which values can lie.
#pragma once

#include "nuphar/core/index.hpp"

namespace nuphar {

/// A place in a cell. Along each axis it lies either in the middle of the cell or on its lower
/// border.
struct Place {
  int borders;  ///< Bit j is set if the place lies on the lower border along axis j.

  NUPHAR_INLINE static constexpr Place centre() { return {0}; }
  /// The middle of the lower face that is normal to axis j.
  NUPHAR_INLINE static constexpr Place face(int j) { return {1 << j}; }
  /// The middle of the edge that runs along axis k from the lowest corner. In 2D, k must be 2.
  NUPHAR_INLINE static constexpr Place edge(int k) { return {7 - (1 << k)}; }
  NUPHAR_INLINE static constexpr Place corner() { return {7}; }

  NUPHAR_INLINE constexpr bool is_on_border(int axis) const { return (borders >> axis & 1) != 0; }
};

namespace detail {

/// The kind of place at which a field holds its values. Each class of field names its own.
enum class Staggering { centres, faces, edges, corners };

/// Whether F may stand for values at this kind of place. A formula may stand for any.
template <class F>
NUPHAR_INLINE constexpr bool may_lie_at([[maybe_unused]] Staggering kind) {
  if constexpr (requires { Staggering{std::remove_cvref_t<F>::staggering}; }) {
    return std::remove_cvref_t<F>::staggering == kind;
  } else {
    return true;
  }
}

/// Fails to compile if F is a field of another kind than K.
template <Staggering K, class F>
NUPHAR_INLINE constexpr void require_kind() {
  static_assert(
      may_lie_at<F>(K),
      "This field lies at the wrong kind of place for its use here. Fields lie at centres, "
      "faces, edges or corners: use interpolate to go from one to another, and "
      "curl_on_face for the curl of an EdgeField.");
}

/// Describes the components that a field of some kind has in each cell, so that code can be written
/// once for all kinds.
template <Staggering K, int D>
struct Components {
  /// Whether each component belongs to an axis, and so is read as f(I, axis).
  static constexpr bool have_axes = K == Staggering::faces || K == Staggering::edges;
  static constexpr int count = K == Staggering::faces || (K == Staggering::edges && D == 3) ? D : 1;

  /// In 2D, the only edges are those along z.
  NUPHAR_INLINE static constexpr int axis(int c) {
    return K == Staggering::edges && D == 2 ? 2 : c;
  }

  NUPHAR_INLINE static constexpr Place place(int c) {
    if (K == Staggering::faces) return Place::face(c);
    if (K == Staggering::edges) return Place::edge(axis(c));
    return K == Staggering::centres ? Place::centre() : Place::corner();
  }

  NUPHAR_BEGIN_TAKING_CLOSURES

  /// Gives component c of a field or a formula in cell I. Further arguments are passed on to it.
  NUPHAR_INLINE static decltype(auto) of(auto const& f, Index<D> const& I, [[maybe_unused]] int c,
                                         auto... more) {
    if constexpr (have_axes) {
      return f(I, axis(c), more...);
    } else {
      return f(I, more...);
    }
  }

  NUPHAR_END_TAKING_CLOSURES

  /// Gives component c of one cell's worth of values, which is a Vec if there are several.
  template <class Value>
  NUPHAR_INLINE static auto part(Value const& value, [[maybe_unused]] int c) {
    if constexpr (count > 1) {
      return value[c];
    } else {
      return value;
    }
  }
};

template <class AnyField>
using ComponentsOf = Components<AnyField::staggering, AnyField::dimensions>;

}  // namespace detail
}  // namespace nuphar
