#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace nuphar::detail {

/// A thread that does jobs in their order. A job's exception comes out of a later call.
class Background {
 public:
  /// `room` bounds the bytes that waiting jobs hold.
  explicit Background(std::size_t room) : room_(room) {}

  /// Waits only if there is no room.
  void add(std::size_t bytes, std::function<void()> job);

  bool is_busy();
  void wait();

 private:
  void serve(std::stop_token const& stop);

  std::size_t room_;
  std::size_t held_ = 0;
  std::deque<std::pair<std::size_t, std::function<void()>>> jobs_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::jthread thread_{[this](std::stop_token const& stop) { serve(stop); }};
};

}  // namespace nuphar::detail
