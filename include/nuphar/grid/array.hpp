// Lists of any length that kernels capture by value. Like fields they are handles, so a capture
// costs a few bytes whatever the length.
#pragma once

#include "nuphar/exec/bounds.hpp"
#include "nuphar/exec/buffer.hpp"

namespace nuphar {

template <class T>
class Table;

/// Values that kernels read and write.
template <class T>
class Array {
  static_assert(
      std::is_trivially_copyable_v<T>,
      "A GPU cannot follow what this type owns. Use plain numbers, Vecs, or a struct of them.");

 public:
  Array() = default;

  /// Makes an array of zeros.
  Array(std::string const& label, std::int64_t size)
      : size_(detail::checked_count(size)),
        bounds_({{0}, {size_}}),
        values_(detail::allocate<T>(label, max(size, 1))) {}

  NUPHAR_INLINE int size() const { return size_; }
  NUPHAR_INLINE T& operator[](int i) const {
    return values_.data()[bounds_.checked_on_device({i})[0]];
  }

  void copy_from(std::vector<T> const& values) const {
    if (std::ssize(values) != size_) {
      throw Error(Error::Kind::bad_input, "copy_from needs " + std::to_string(size_) +
                                              " values, and got " + std::to_string(values.size()) +
                                              ".");
    }
    detail::copy_to_device(values_.data(), values.data(), values.size() * sizeof(T));
  }

  std::vector<T> to_vector() const { return detail::download(values_, size_); }

 private:
  friend class Table<T>;

  int size_ = 0;
  detail::Bounds<1> bounds_;
  detail::Buffer<T> values_;
};

/// Values that never change, and that both kernels and the host can read.
template <class T>
class Table {
 public:
  Table() = default;

  explicit Table(std::vector<T> const& values) : array_("table", std::ssize(values)) {
    array_.copy_from(values);
    host_ = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), array_.values_);
  }

  NUPHAR_INLINE int size() const { return array_.size(); }

  NUPHAR_INLINE T const& operator[](int i) const {
#if NUPHAR_DEVICE_PASS
    return array_[i];
#else
    return host_.data()[array_.bounds_.checked({i})[0]];
#endif
  }

 private:
  Array<T> array_;
  Kokkos::View<T*, Kokkos::DefaultExecutionSpace::array_layout, Kokkos::HostSpace> host_;
};

}  // namespace nuphar
