// Flat arrays in the memory that kernels see.
#pragma once

#include <string>
#include <vector>

#include "nuphar/core/error.hpp"
#include "nuphar/core/math.hpp"
#include "nuphar/exec/range.hpp"

namespace nuphar::detail {

template <class T>
using Buffer = Kokkos::View<T*>;

template <class T>
struct Fill {
  static constexpr int run = on_gpu ? 1 : 1 << 14;  ///< The values that one item of the loop sets.

  T* values;
  std::int64_t count;
  T value;

  NUPHAR_INLINE void operator()(std::int64_t n) const {
    for (std::int64_t k = n * run, end = min(k + run, count); k < end; ++k) values[k] = value;
  }
};

/// Sets every value of a buffer.
template <class T>
void fill(Buffer<T> const& buffer, std::type_identity_t<T> const& value) {
  auto const count = static_cast<std::int64_t>(buffer.size());
  launch_range("fill", divide_up<std::int64_t>(count, Fill<T>::run),
               Fill<T>{buffer.data(), count, value});
}

/// Gives a buffer of `count` zeros.
template <class T>
Buffer<T> allocate(std::string const& label, std::int64_t count) {
  auto const bytes = count * static_cast<std::int64_t>(sizeof(T));
  require_backend();
  Buffer<T> buffer;
  try {
    buffer = Buffer<T>(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), count);
  } catch (std::exception const&) {
    throw Error(Error::Kind::resources, "out of memory: no room for " + label + " (" +
                                            std::to_string(bytes >> 20) +
                                            " MiB). Use fewer cells.");
  }
  prefer_large_pages(buffer.data(), bytes);
  fill(buffer, T());
  // A program may use a new field or array on another thread, and so in another stream.
  fence();
  allocated_bytes() += bytes;
  return buffer;
}

/// Gives room for some bytes, which does not count as allocated and is not given out again while a
/// copy of it lives. The context keeps small rooms, since freeing one would halt all of a GPU.
Buffer<double> scratch_room(std::int64_t bytes);

/// A buffer of zeros for a short use.
template <class T>
struct Scratch {
  Buffer<double> room;
  Buffer<T> buffer;

  explicit Scratch(std::int64_t count)
      : room(scratch_room(count * static_cast<std::int64_t>(sizeof(T)))),
        buffer(reinterpret_cast<T*>(room.data()), count) {
    fill(buffer, T());
  }
};

/// Gives a count of items as an int, and throws if it does not fit.
inline int checked_count(std::int64_t count) {
  if (count >= 0 && count <= 2'000'000'000) return static_cast<int>(count);
  throw Error(Error::Kind::bad_input,
              std::to_string(count) +
                  " items are outside the range from 0 to two billion. Split a longer list.");
}

/// Makes room for `count` values, with some to spare. A buffer that grows loses its old values.
template <class T>
void reserve(Buffer<T>& buffer, std::string const& label, std::int64_t count) {
  if (count <= static_cast<std::int64_t>(buffer.size())) return;
  allocated_bytes() -= static_cast<std::int64_t>(buffer.size() * sizeof(T));
  fence();
  buffer = {};
  buffer = allocate<T>(label, count + count / 8);
}

/// Copies `values` to the start of `buffer`, which grows if it must.
template <class T>
void upload(Buffer<T>& buffer, std::string const& label, std::vector<T> const& values) {
  if (values.empty()) return;
  reserve(buffer, label, static_cast<std::int64_t>(values.size()));
  copy_to_device(buffer.data(), values.data(), values.size() * sizeof(T));
}

/// Gives the first `count` values of `buffer`.
template <class T>
std::vector<T> download(Buffer<T> const& buffer, std::int64_t count) {
  std::vector<T> values(count);
  copy_to_host(values.data(), buffer.data(), values.size() * sizeof(T));
  return values;
}

/// Gives all values of a buffer. If the buffer is `shared`, each value was written on one rank and
/// is zero on the others, and every rank gets them all.
template <class T>
std::vector<T> collect(Buffer<T> const& buffer, bool shared) {
  auto values = download(buffer, static_cast<std::int64_t>(buffer.size()));
  if (shared) merge_over_ranks(std::as_writable_bytes(std::span(values)));
  return values;
}

}  // namespace nuphar::detail
