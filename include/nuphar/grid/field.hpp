// Values on a grid, with ghosts around them. A field is a handle: copies share the values, and
// kernels capture it by value. A new field is all zeros. Each rank holds only its own part.
#pragma once

#include "nuphar/exec/runtime.hpp"
#include "nuphar/grid/raw_field.hpp"
#include "nuphar/grid/views.hpp"

namespace nuphar {
namespace detail {

/// C values for each cell. Each of the C components is an array of its own.
template <class T, int D, int C>
class Storage {
 public:
  using Value = T;
  static constexpr int dimensions = D;

  Storage() = default;

  Storage(std::string const& label, Grid<D> const& grid)
      : Storage(label, grid, share_of(grid.cells())) {}

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I, int c) const {
    static_assert(M == D,
                  "This Index has another dimension than the field. Give the kernel an Index<D> "
                  "with the field's D.");
    return (origin_ + c * layout_.span)[layout_.offset(bounds_.checked_on_device(resized<D>(I)))];
  }

  /// Sets every value, ghosts included.
  void fill(T const& value) const { detail::fill(values_, value); }

  /// The cells that this rank owns. Index 0 of a view is the lowest of them.
  Region<D> local_cells() const { return share_of(grid_cells()); }

  /// The cells and ghosts that this rank holds.
  NUPHAR_INLINE friend Region<D> stored_cells(Storage const& s) { return s.bounds_.valid(); }

  /// Asks a CPU to bring a value into its cache, or the nearest one that is stored.
  NUPHAR_INLINE friend void prefetch([[maybe_unused]] Storage const& s,
                                     [[maybe_unused]] Index<D> const& I, [[maybe_unused]] int c) {
#if !NUPHAR_DEVICE_PASS
    __builtin_prefetch(&s(stored_cells(s).nearest(I), c));
    // Without this, g++ finds that a closure which only prefetches does nothing, and drops it.
    asm volatile("");
#endif
  }

  /// One component in a box of stored cells.
  friend GridView<T, D> view_of(Storage const& s, Region<D> const& box, int c) {
    if (c < 0 || c >= C)
      throw Error(Error::Kind::bad_input, "a field has no component " + std::to_string(c) + ".");
    T* const first = s.origin_ + c * s.layout_.span + s.layout_.offset(box.lower);
    return strided_view(first, box, s.layout_.stride);
  }

  /// One component at this rank's places. They include those on the upper sides of the domain.
  friend GridView<T, D> view_at(Storage const& s, Place place, int c) {
    Region<D> places = s.grid_cells();
    for (int j = 0; j < D; ++j) places.upper[j] += int{place.is_on_border(j)};
    return view_of(s, share_of(places), c);
  }

  friend RawField raw_field(Storage const& s) {
    Region<D> const cells = s.grid_cells();
    return {reinterpret_cast<std::byte*>(s.origin_),
            std::int64_t{sizeof(T)} *
                resized<4>(resized<3>(converted<std::int64_t>(s.layout_.stride)), s.layout_.span),
            C,
            word_of<T>(),
            D,
            resized<3>(cells.grid_size, 1),
            cells.partition,
            s.ghosts_};
  }

 private:
  Storage(std::string const& label, Grid<D> const& grid, Region<D> const& part)
      : layout_(checked(label, part, grid.ghosts), on_gpu, grid.ghosts),
        bounds_(Region<D>{part.lower, part.upper, grid.size, grid.partition}.grown(grid.ghosts)),
        values_(allocate<T>(label, C * layout_.span)),
        origin_(values_.data() + layout_.origin),
        ghosts_(grid.ghosts) {}

  static Region<D> checked(std::string const& label, Region<D> const& cells, int ghosts) {
    if (ghosts < 1 || ghosts > 4) {
      throw Error(Error::Kind::bad_input, "the grid of " + label + " asks for " +
                                              std::to_string(ghosts) +
                                              " layers of ghosts. Give it from 1 to 4.");
    }
    if (Layout<D>::fits(cells)) return cells;
    throw Error(Error::Kind::resources,
                "an x-y layer of " + label +
                    " has over 2^31 values. Turn the grid so that its longest axis is z.");
  }

  Region<D> grid_cells() const {
    if (values_.data() == nullptr) {
      throw Error(Error::Kind::bad_input,
                  "this field has no values, since it was made without a grid. Make it from a "
                  "label and a grid.");
    }
    Region<D> const& stored = bounds_.valid();
    return {{}, stored.grid_size, stored.grid_size, stored.partition};
  }

  Layout<D> layout_;
  Bounds<D> bounds_;
  Buffer<T> values_;
  T* origin_ = nullptr;
  int ghosts_ = 0;
};

}  // namespace detail

/// A value at the centre of each cell: p(I).
template <class T, int D>
class Field {
 public:
  using Value = T;
  static constexpr int dimensions = D;
  static constexpr detail::Staggering staggering = detail::Staggering::centres;

  Field() = default;
  Field(std::string const& label, Grid<D> const& grid) : storage_(label, grid) {}

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I) const {
    return storage_(I, 0);
  }

  NUPHAR_INLINE void set(Index<D> const& I, T const& value) const { (*this)(I) = value; }

  /// Sets every value, ghosts included.
  void fill(T const& value) const { storage_.fill(value); }

  /// The cells that this rank owns. Index 0 of a view is the lowest of them.
  Region<D> local_cells() const { return storage_.local_cells(); }

  /// The field's own memory in this rank's cells, without ghosts. It is valid while the field or a
  /// copy of it lives.
  GridView<T, D> view() const { return view_of(storage_, local_cells(), 0); }

  /// Takes the values from a Kokkos::View with the extents of view(), in any layout and memory.
  template <class View>
  void copy_from(View const& values) const {
    detail::copy_view<D>(view(), values);
  }

  NUPHAR_INLINE friend Region<D> stored_cells(Field const& field) {
    return stored_cells(field.storage_);
  }
  friend detail::RawField raw_field(Field const& field) { return raw_field(field.storage_); }

 private:
  detail::Storage<T, D, 1> storage_;
};

/// A value on each face: u(I, j) lies between cells I - delta(j) and I.
template <class T, int D>
class FaceField : public detail::Storage<T, D, D> {
 public:
  static constexpr detail::Staggering staggering = detail::Staggering::faces;

  using detail::Storage<T, D, D>::Storage;

  /// Sets the D lower faces of cell I.
  template <class U>
  NUPHAR_INLINE void set(Index<D> const& I, Vec<U, D> const& value) const {
    each<D>([&](auto j) { (*this)(I, j) = T(value[j]); });
  }

  template <class U>
  NUPHAR_INLINE void set(Index<D> const& /*I*/, U const& /*value*/) const {
    static_assert(sizeof(U) == 0,
                  "A FaceField has D values for each cell, so the formula must give a Vec of D. "
                  "Return vec<D>([&](auto j) { return ...; }).");
  }

  /// The field's own memory on the faces normal to axis j. These are the lower faces of this rank's
  /// cells, and one more layer where the rank reaches the domain's upper side.
  GridView<T, D> view(int j) const { return view_at(*this, Place::face(clamp(j, 0, 2)), j); }

  /// Takes the values on those faces from a Kokkos::View with the extents of view(j).
  template <class View>
  void copy_from(int j, View const& values) const {
    detail::copy_view<D>(view(j), values);
  }
};

}  // namespace nuphar
