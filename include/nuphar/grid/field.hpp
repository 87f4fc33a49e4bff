// Values on a grid, with two layers of ghosts. A field is a handle: copies share the values, and
// kernels capture it by value. A new field is all zeros. Each rank holds only its own part.
#pragma once

#include "nuphar/exec/bounds.hpp"
#include "nuphar/exec/buffer.hpp"
#include "nuphar/grid/raw_field.hpp"
#include "nuphar/parallel/partition.hpp"

namespace nuphar {
namespace detail {

/// C values for each cell, each of the C in an array of its own.
template <class T, int D, int C>
class Storage {
 public:
  Storage() = default;

  Storage(std::string const& label, Grid<D> const& grid)
      : Storage(label,
                Region<D>{share_of(grid.cells()).lower, share_of(grid.cells()).upper, grid.size}) {}

  Storage(std::string const& label, Region<D> const& part)
      : layout_(checked(label, part)),
        bounds_(part.grown(ghosts)),
        values_(allocate<T>(label, C * layout_.span)),
        origin_(values_.data() + layout_.origin) {}

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I, int c) const {
    static_assert(M == D,
                  "This Index has another dimension than the field. Give the kernel an Index<D> "
                  "with the field's D.");
    return (origin_ + c * layout_.span)[layout_.offset(bounds_.checked_on_device(resized<D>(I)))];
  }

  void fill(T const& value) const { Kokkos::deep_copy(values_, value); }

  friend RawField raw_field(Storage const& s) {
    return {reinterpret_cast<std::byte*>(s.origin_),
            std::int64_t{sizeof(T)} *
                resized<4>(resized<3>(converted<std::int64_t>(s.layout_.stride)), s.layout_.span),
            C,
            word_of<T>(),
            D,
            resized<3>(s.bounds_.valid().grid_size, 1)};
  }

 private:
  static Region<D> checked(std::string const& label, Region<D> const& cells) {
    if (Layout<D>::fits(cells)) return cells;
    throw Error(Error::Kind::resources,
                "an x-y layer of " + label +
                    " has over 2^31 values. Turn the grid so that its longest axis is z.");
  }

  Layout<D> layout_;
  Bounds<D> bounds_;
  Buffer<T> values_;
  T* origin_ = nullptr;
};

}  // namespace detail

/// A value at the centre of each cell: p(I).
template <class T, int D>
class Field {
 public:
  Field() = default;
  Field(std::string const& label, Grid<D> const& grid) : storage_(label, grid) {}
  explicit Field(detail::Storage<T, D, 1> storage) : storage_(std::move(storage)) {}

  template <int M = D>
  NUPHAR_INLINE T& operator()(Index<M> const& I) const {
    return storage_(I, 0);
  }

  NUPHAR_INLINE void set(Index<D> const& I, T const& value) const { (*this)(I) = value; }

  /// Sets every value, ghosts included.
  void fill(T const& value) const { storage_.fill(value); }

  friend detail::RawField raw_field(Field const& field) { return raw_field(field.storage_); }

 private:
  detail::Storage<T, D, 1> storage_;
};

/// A value on each face: u(I, j) lies between cells I - delta(j) and I.
template <class T, int D>
class FaceField : public detail::Storage<T, D, D> {
 public:
  using detail::Storage<T, D, D>::Storage;

  /// Sets the D lower faces of cell I.
  template <class U>
  NUPHAR_INLINE void set(Index<D> const& I, Vec<U, D> const& value) const {
    each<D>([&](auto j) { (*this)(I, j) = T(value[j]); });
  }
};

}  // namespace nuphar
