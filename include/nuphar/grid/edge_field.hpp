// Fields on the edges and the corners of cells. They are handles, like those of field.hpp.
#pragma once

#include "nuphar/grid/field.hpp"

namespace nuphar {

/// A value on each edge: e(I, k) lies on the edge that runs along axis k from the lowest corner of
/// cell I. In 2D, k must be 2.
template <class T, int D>
class EdgeField
    : public detail::Storage<T, D, detail::Components<detail::Staggering::edges, D>::count> {
  static_assert(D > 1, "A grid of one dimension has no edges.");
  using Base = detail::Storage<T, D, detail::Components<detail::Staggering::edges, D>::count>;

 public:
  static constexpr detail::Staggering staggering = detail::Staggering::edges;

  using Base::Base;

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I, int k) const {
    return Base::operator()(I, D == 3 ? k : 0);
  }

  /// Sets the edges of cell I, from a Vec in 3D and from a single value in 2D.
  NUPHAR_INLINE void set(Index<D> const& I, auto const& value) const {
    using Edges = detail::Components<staggering, D>;
    each<Edges::count>([&](auto c) { Edges::of(*this, I, c) = T(Edges::part(value, c)); });
  }

  /// The field's own memory on this rank's edges along axis k.
  GridView<T, D> view(int k) const { return view_at(*this, Place::edge(k), D == 3 ? k : k - 2); }
};

/// A value at each corner: q(I) lies at the lowest corner of cell I.
template <class T, int D>
class CornerField : public detail::Storage<T, D, 1> {
  using Base = detail::Storage<T, D, 1>;

 public:
  static constexpr detail::Staggering staggering = detail::Staggering::corners;

  using Base::Base;

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I) const {
    return Base::operator()(I, 0);
  }

  NUPHAR_INLINE void set(Index<D> const& I, T const& value) const { (*this)(I) = value; }

  /// The field's own memory at this rank's corners.
  GridView<T, D> view() const { return view_at(*this, Place::corner(), 0); }
};

}  // namespace nuphar
