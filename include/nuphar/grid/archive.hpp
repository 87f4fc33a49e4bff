// Where a run's state goes to, or comes back from. One function `serialize(Archive&)` does both for
// each class, so the two cannot drift apart. The names and orders are a format: see
// docs/checkpoint.md.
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

  /// Whether an entry that a run may lack is to be taken: if it is `wanted` in writing, and if it
  /// is there in reading.
  virtual bool takes(std::string const& name, bool wanted = true) const = 0;

  /// A field with its ghosts. It must keep its values until the archive is done.
  virtual void field(std::string const& name, RawField const& field) = 0;

  /// Values that are the same on all ranks.
  virtual void bytes(std::string const& name, Word word, std::vector<std::byte>& values) = 0;

  /// The same for a text, or a vector of plain values.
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

  /// The same for all that a Record takes.
  void record(std::string const& name, auto&... items) {
    Record record;
    if (!reads()) record(items...);
    std::vector<double> numbers = record.numbers();
    list(name, numbers);
    if (reads()) Record(std::move(numbers))(items...);
  }
};

/// Takes some state to an archive, or from it.
using Serializer = std::function<void(Archive&)>;

}  // namespace nuphar::detail
