// Flat arrays in the memory that kernels see.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include "nuphar/core/error.hpp"
#include "nuphar/exec/runtime.hpp"

namespace nuphar::detail {

template <class T>
using Buffer = Kokkos::View<T*>;

/// `count` values, all zero.
template <class T>
Buffer<T> allocate(std::string const& label, std::int64_t count) {
  auto const bytes = count * static_cast<std::int64_t>(sizeof(T));
  if (!Kokkos::is_initialized()) {
    throw Error(Error::Kind::bad_input,
                "cannot make " + label + " yet. Declare a nuphar::Runtime first in main.");
  }
  try {
    Buffer<T> buffer(Kokkos::view_alloc(label, Kokkos::WithoutInitializing), count);
    prefer_large_pages(buffer.data(), bytes);
    Kokkos::deep_copy(buffer, T());
    allocated_bytes() += bytes;
    return buffer;
  } catch (std::exception const&) {
    throw Error(Error::Kind::resources, "out of memory: no room for " + label + " (" +
                                            std::to_string(bytes >> 20) +
                                            " MiB). Use fewer cells.");
  }
}

/// A buffer that counts as allocated only while it lives.
template <class T>
struct Scratch {
  Buffer<T> buffer;

  explicit Scratch(std::int64_t count) : buffer(allocate<T>("scratch", count)) {}
  ~Scratch() { allocated_bytes() -= static_cast<std::int64_t>(buffer.size() * sizeof(T)); }
  Scratch(Scratch const&) = delete;
  Scratch& operator=(Scratch const&) = delete;
};

/// The one State, which is made at the first call and may hold buffers.
template <class State>
State& while_kokkos_runs() {
  static State* const state = [] {
    auto* const created = new State;
    Kokkos::push_finalize_hook([created] { delete created; });
    return created;
  }();
  return *state;
}

/// A count of items, which an int must be able to number.
inline int checked_count(std::int64_t count) {
  if (count >= 0 && count <= 2'000'000'000) return static_cast<int>(count);
  throw Error(Error::Kind::bad_input,
              std::to_string(count) +
                  " items are outside the range from 0 to two billion. Split a longer list.");
}

/// Makes room for `count` values, with some to spare. Growing loses the old ones.
template <class T>
void reserve(Buffer<T>& buffer, std::string const& label, std::int64_t count) {
  if (count <= static_cast<std::int64_t>(buffer.size())) return;
  allocated_bytes() -= static_cast<std::int64_t>(buffer.size() * sizeof(T));
  buffer = {};
  buffer = allocate<T>(label, count + count / 8);
}

template <class T>
auto host_view(T* values, std::size_t count) {
  return Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(values, count);
}

template <class T>
auto head(Buffer<T> const& buffer, std::size_t count) {
  return Kokkos::View<T*, Kokkos::MemoryUnmanaged>(buffer.data(), count);
}

/// Copies `values` to the start of `buffer`, which grows if it must.
template <class T>
void upload(Buffer<T>& buffer, std::string const& label, std::vector<T> const& values) {
  if (values.empty()) return;
  reserve(buffer, label, static_cast<std::int64_t>(values.size()));
  Kokkos::deep_copy(head(buffer, values.size()), host_view(values.data(), values.size()));
}

/// The first `count` values of `buffer`.
template <class T>
std::vector<T> download(Buffer<T> const& buffer, std::int64_t count) {
  std::vector<T> values(count);
  Kokkos::deep_copy(host_view(values.data(), values.size()), head(buffer, values.size()));
  return values;
}

/// All values of a buffer. If it is `shared`, each was written on one rank and is zero on the rest.
template <class T>
std::vector<T> collect(Buffer<T> const& buffer, bool shared) {
  auto values = download(buffer, static_cast<std::int64_t>(buffer.size()));
  if (shared) merge_over_ranks(std::as_writable_bytes(std::span(values)));
  return values;
}

}  // namespace nuphar::detail
