// Stores the items that a program keeps in a checkpoint, each according to its type.
#pragma once

#include "nuphar/grid/array.hpp"
#include "nuphar/grid/field.hpp"
#include "nuphar/run/job_control.hpp"

namespace nuphar::detail {

template <class T>
void serialize_item(Archive& archive, std::string const& name, T& item) {
  if constexpr (requires { raw_field(item); }) {
    archive.field(name, raw_field(item));
  } else if constexpr (requires { item.to_vector(); }) {
    auto values = item.to_vector();
    archive.list(name, values);
    if (std::ssize(values) != item.size()) refuse_size(name, values.size(), item.size());
    if (archive.reads()) item.copy_from(values);
  } else if constexpr (requires { item.resize(0); }) {
    static_assert(
        std::is_trivially_copyable_v<typename T::value_type>,
        "A checkpoint cannot follow what these elements own. Keep plain numbers, Vecs, or "
        "structs of them.");
    archive.list(name, item);
  } else {
    static_assert(
        std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_const_v<T>,
        "A checkpoint takes a field, an Array, Particles, Snapshots, a std::vector, a "
        "std::string, or a plain value that is not const. Keep this one's parts one by one.");
    std::vector<std::byte> bytes(sizeof item);
    std::memcpy(bytes.data(), &item, sizeof item);
    archive.bytes(name, word_of<T>(), bytes);
    if (bytes.size() != sizeof item) refuse_size(name, bytes.size(), sizeof item);
    std::memcpy(static_cast<void*>(&item), bytes.data(), sizeof item);
  }
}

/// The result holds the item by reference, so it still works after fields have been swapped.
template <class T>
NamedSerializer serializer_of(T& item) {
  return
      [&item](Archive& archive, std::string const& name) { serialize_item(archive, name, item); };
}

}  // namespace nuphar::detail
