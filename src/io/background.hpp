#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace nuphar::detail {

/// A thread that does jobs in the order in which they were added. If a job throws, the next call of
/// any function here throws the same exception.
class Background {
 public:
  /// `capacity` limits the bytes of memory that waiting jobs may hold.
  explicit Background(std::size_t capacity) : capacity_(capacity) {}

  /// Adds a job that holds so many bytes. It waits only while the capacity is used up.
  void add(std::size_t bytes, std::function<void()> job);

  bool is_busy();
  void wait();

 private:
  void serve(std::stop_token const& stop);

  std::size_t capacity_;
  std::size_t held_ = 0;
  std::deque<std::pair<std::size_t, std::function<void()>>> jobs_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_{[this](std::stop_token const& stop) { serve(stop); }};
};

}  // namespace nuphar::detail
