// An archive takes a run's state, or gives it back. Each class has one function, `serialize`, for
// both directions, so the two cannot drift apart. The names and orders of the entries are a file
// format, which docs/checkpoint.md describes.
#pragma once

#include <cstring>
#include <string>

#include "nuphar/core/record.hpp"
#include "nuphar/grid/raw_field.hpp"

namespace nuphar::detail {

class Archive {
 public:
  virtual ~Archive() = default;

  virtual bool reads() const = 0;

  /// Tells whether to serialize an optional entry. In writing, that is if it is `wanted`, and in
  /// reading, if the archive has it.
  virtual bool takes(std::string const& name, bool wanted = true) const = 0;

  /// Serializes a field with its ghosts. The field must keep its values until the archive is done.
  virtual void field(std::string const& name, RawField const& field) = 0;

  /// Serializes values that are the same on all ranks.
  virtual void bytes(std::string const& name, Word word, std::vector<std::byte>& values) = 0;

  /// Serializes a string, or a vector of plain values.
  template <class List>
  void list(std::string const& name, List& values) {
    using T = typename List::value_type;
    auto const old = std::as_bytes(std::span(values));
    std::vector<std::byte> copy(old.begin(), old.end());
    bytes(name, word_of<T>(), copy);
    values.resize(copy.size() / sizeof(T));
    if (values.empty()) return;
    std::memcpy(static_cast<void*>(values.data()), copy.data(), values.size() * sizeof(T));
  }

  /// Serializes anything that a Record takes.
  void record(std::string const& name, auto&... items) {
    Record record;
    if (!reads()) record(items...);
    std::vector<double> numbers = record.numbers();
    list(name, numbers);
    if (reads()) Record(std::move(numbers))(items...);
  }
};

/// Throws the Error for an entry of a checkpoint whose size differs from that of the program's
/// item.
[[noreturn]] void refuse_size(std::string const& name, std::size_t stored, std::size_t size);

/// Writes some state to an archive, or reads it from one.
using Serializer = std::function<void(Archive&)>;

}  // namespace nuphar::detail
