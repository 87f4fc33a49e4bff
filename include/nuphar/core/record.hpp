#pragma once

#include <vector>

#include "nuphar/core/error.hpp"
#include "nuphar/core/number.hpp"

namespace nuphar::detail {

/// A row of doubles that values are written to, or read from, by one and the same code. It takes
/// numbers, Vecs, vectors, which start with their length, and types with a `serialize(Record&)`.
class Record {
 public:
  Record() = default;
  explicit Record(std::vector<double> numbers) : numbers_(std::move(numbers)), reads_(true) {}

  bool reads() const { return reads_; }
  std::vector<double> const& numbers() const { return numbers_; }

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
  std::size_t next_ = 0;
};

}  // namespace nuphar::detail
