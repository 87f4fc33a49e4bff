// A growing list of structs in the kernels' memory. Each word of the struct has an array of its
// own, so that neighbouring threads of a GPU read and write neighbouring memory.
#pragma once

#include "nuphar/exec/loops.hpp"

namespace nuphar::detail {

/// What kernels see of the list. It holds until the list next grows.
template <class Item>
struct ColumnsView {
  using Unit = std::conditional_t<alignof(Item) >= 8, std::uint64_t, std::uint32_t>;
  static constexpr int columns = sizeof(Item) / sizeof(Unit);

  Unit* data;
  std::int64_t capacity;

  NUPHAR_INLINE Item operator()(int n) const {
    auto const units = vec<columns>([&](auto k) { return data[k * capacity + n]; });
    Item item;
    memcpy(static_cast<void*>(&item), &units, sizeof item);
    return item;
  }

  NUPHAR_INLINE void set(int n, Item const& item) const {
    Vec<Unit, columns> units;
    memcpy(&units, &item, sizeof item);
    each<columns>([&](auto k) { data[k * capacity + n] = units[k]; });
  }
};

template <class Item>
class Columns {
  using View = ColumnsView<Item>;

 public:
  View view() const {
    return {buffer_.data(), static_cast<std::int64_t>(buffer_.size()) / View::columns};
  }

  /// Makes room for `count` items, and keeps the first `kept`.
  void reserve(std::string const& label, std::int64_t count, int kept) {
    if (checked_count(count) <= view().capacity) return;
    Columns const old = *this;
    detail::reserve(buffer_, label, count * View::columns);
    View const from = old.view();
    View const to = view();
    for_each(
        "grow list", kept, KOKKOS_LAMBDA(int n) { to.set(n, from(n)); });
    fence();
  }

 private:
  Buffer<typename View::Unit> buffer_;
};

}  // namespace nuphar::detail
