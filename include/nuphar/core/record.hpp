#pragma once

#include <vector>

#include "nuphar/core/error.hpp"
#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// Serializes values as a list of doubles. The call `record(a, b, c)` either appends the values to
/// the list or reads them back from it, so one function describes both directions. It accepts
/// numbers, Vecs, std::vectors, which are stored after their length, and any type with a member
/// `serialize(Record&)`.
class Record {
 public:
  /// Makes an empty record for writing.
  Record() = default;
  /// Makes a record that reads from these numbers.
  explicit Record(std::vector<double> numbers) : numbers_(std::move(numbers)), reads_(true) {}

  bool reads() const { return reads_; }
  std::vector<double> const& numbers() const { return numbers_; }

  /// Writes the items to the record, or reads them from it, in order.
  void operator()(auto&... items) { (take(items), ...); }

 private:
  template <class T>
  void take(T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (!reads_) return numbers_.push_back(static_cast<double>(item));
      if (next_ == numbers_.size()) throw Error(Error::Kind::bad_input, "a record ends too soon");
      item = static_cast<T>(numbers_[next_++]);
    } else if constexpr (is_dual<T>) {
      (*this)(item.value, item.slope);
    } else {
      item.serialize(*this);
    }
  }

  template <class T, int N>
  void take(Vec<T, N>& items) {
    for (T& item : items.values) take(item);
  }

  template <class T>
  void take(std::vector<T>& items) {
    std::size_t size = items.size();
    take(size);
    items.resize(size);
    for (T& item : items) take(item);
  }

  std::vector<double> numbers_;
  bool reads_ = false;
  std::size_t next_ = 0;  ///< The index of the next number to read.
};

}  // namespace nuphar::detail
